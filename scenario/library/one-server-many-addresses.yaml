name: one-server-many-addresses
description: A host for a server in use is held back however it spells the BMC address, and the server's neighbours are not.
steps:
  - request: {method: POST, path: /v1/nodes, body: {name: tower, driver: ipmi, driver_info: {ipmi_address: tower.test, ipmi_port: 6230}}}
  - request: {method: PUT, path: /v1/nodes/tower/states/provision, body: {target: manage}}
  - advance: 5s
  - request: {method: PUT, path: /v1/nodes/tower/states/provision, body: {target: adopt}}
  # A node that is idle and holds no image is in nobody's way.
  - request: {method: POST, path: /v1/nodes, body: {name: spare, driver: ipmi, driver_info: {ipmi_address: rack.test}}}
  - host: {name: blade-1, image: true, spec: {bmc: {address: "redfish://chassis.test/redfish/v1/Systems/1"}}}
  - host: {name: vm-1, image: true, spec: {bmc: {address: "ipmi://[2001:db8::1]:6231"}}}
  - host: {name: rack, spec: {bmc: {address: "ipmi://rack.test"}}}
  - settle: {}
  - host: {name: blade-2, spec: {bmc: {address: "redfish://chassis.test/redfish/v1/Systems/2"}}}
  - host: {name: vm-2, spec: {bmc: {address: "ipmi://[2001:db8::1]:6232"}}}
  - host: {name: next-tower, spec: {bmc: {address: "ipmi://tower.test"}}}
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 4}
  - settle: {}

  - mark: {}
  - host: {name: respelt, spec: {bmc: {address: "redfish-virtualmedia+http://CHASSIS.test.:80/redfish/v1/Systems/1/"}}}
  - host: {name: any-blade, spec: {bmc: {address: "redfish://chassis.test/redfish/v1"}}}
  - host: {name: long-ipv6, spec: {bmc: {address: "ipmi://[2001:DB8:0::1]:6231"}}}
  - host: {name: rack-by-redfish, spec: {bmc: {address: "redfish://rack.test/redfish/v1/Systems/1"}}}
  - host: {name: tower-by-redfish, spec: {bmc: {address: "redfish://tower.test:6230/redfish/v1/Systems/1"}}}
  - settle: {}
  - expect: &shared {kind: BareMetalHost, has: {status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}, count: 5, at_most: 5, pyrite_only: true}

  # With its host gone, only the node tells a new operator that the blade is in use.
  - annotate: {host: blade-1, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: blade-1, metadata: {finalizers: null}}
  - delete: {host: blade-1}
  - crash: operator
  - settle: {}
  - expect: *shared
  - expect: {method: PUT, at_most: 0, pyrite_only: true}
