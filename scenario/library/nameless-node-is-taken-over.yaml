name: nameless-node-is-taken-over
description: A node that has the host's boot MAC and no name becomes that host's node.
steps:
  - never: {method: POST, path: /v1/nodes, count: 2}
  - request: {method: POST, path: /v1/nodes, body: {uuid: "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f40", driver: redfish, properties: {capabilities: "rack:one,boot_mode:bios,secure_boot:true"}}}
  - request:
      method: POST
      path: /v1/ports
      body: {node_uuid: "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f40", address: "02:00:5e:00:53:02"}
  - host: {name: worker-0, spec: {bootMACAddress: "02:00:5e:00:53:02"}}
  - wait: {host: worker-0, status: {provisioning: {state: available, ID: "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f40"}}}
  - expect: {node: worker-0, verbs: [manage, inspect]}
  - expect: {node: worker-0, has: {name: default~worker-0, properties: {capabilities: "rack:one,boot_mode:uefi"}}}

  # One that Ironic is working on is waited for.
  - mark: {}
  - rule: {name: hold, when: {state: verifying}, then: {pause: true}}
  - request:
      method: POST
      path: /v1/nodes
      body: {uuid: &busy "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41", driver: redfish, driver_info: {redfish_address: "https://busy.test", redfish_system_id: /redfish/v1/Systems/1}}
  - request: {method: POST, path: /v1/ports, body: {node_uuid: *busy, address: "02:00:5e:00:53:03"}}
  - request: {method: PUT, path: /v1/nodes/6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41/states/provision, body: {target: manage}}
  - host: {name: worker-1, spec: {bootMACAddress: "02:00:5e:00:53:03", bmc: {address: "redfish://busy.test/redfish/v1/Systems/1"}}}
  - never: {host: worker-1, status: {operationalStatus: error}, pyrite_only: true}
  - advance: 10s
  - unrule: hold
  - wait: {host: worker-1, status: {provisioning: {state: available, ID: *busy}}}
