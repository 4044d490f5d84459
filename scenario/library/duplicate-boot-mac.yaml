name: duplicate-boot-mac
description: A second host with the same boot MAC says whose it is, and leaves that host's node alone.
steps:
  - host: {name: first, image: true, spec: {bootMACAddress: "02:00:5e:00:53:01"}}
  - wait: {host: first, status: {provisioning: {state: provisioned}}}
  - never: {host: first, status: {operationalStatus: error}}
  - never: {node: first, gone: true}
  - host: {name: second, spec: {bootMACAddress: "02:00:5E:00:53:01"}}
  - never: {node: second, gone: false}
  - wait: {host: second, status: {provisioning: {state: registering}, errorType: registration error}}
  - expect:
      host: second
      status: {errorMessage: "spec.bootMACAddress: 02:00:5e:00:53:01 already belongs to the node default~first"}
      pyrite_only: true

  - delete: {host: second}
  - wait: {host: second, gone: true}
  - expect: {node: first, has: {maintenance: false, driver_info: {redfish_system_id: /redfish/v1/Systems/0}}}
  - expect: {node: first, state: active, verbs: [manage, inspect, provide, active]}
  - expect: {server: first, power: "on", image: true}
