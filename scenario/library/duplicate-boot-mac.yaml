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

  # A detached host has no node, and still has its server.
  - host: {name: away, spec: {bootMACAddress: "02:00:5e:00:53:02"}}
  - wait: {host: away, state: available}
  - annotate: {host: away, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: away, status: {operationalStatus: detached}}
  - host: {name: copy, spec: {bootMACAddress: "02:00:5e:00:53:02"}}
  - wait: {host: copy, status: {errorType: registration error}}
  - expect: {host: copy, status: {errorMessage: "*belongs*default~away"}, pyrite_only: true}
  - host: {name: heir, spec: {bootMACAddress: "02:00:5e:00:53:02", externallyProvisioned: true}}
  - wait: {host: heir, state: externally provisioned}

  # A later edit is refused too, but does not keep a deleted host from being cleaned.
  - host: {name: edited, image: true}
  - wait: {host: edited, state: provisioned}
  - patch: {host: edited, spec: {bootMACAddress: "02:00:5e:00:53:01"}}
  - wait: {host: edited, status: {errorMessage: "*belongs*default~first"}, pyrite_only: true}
  - delete: {host: edited}
  - wait: {host: edited, gone: true}
  - expect: {server: edited, image: false, pyrite_only: true}
