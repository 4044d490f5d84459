name: server-stays-with-its-first-host
description: No edit of a BMC address and no lost database gives a server to a second host. Only a detached host hands it over.
steps:
  - host: {name: older, spec: {online: false, bmc: {address: "redfish://spare.test/redfish/v1/Systems/1"}}}
  - advance: 1m
  - host: {name: owner, image: true, spec: {bmc: {address: &bmc "redfish://rack.test/redfish/v1/Systems/1"}}}
  - settle: {}

  - annotate: {host: older, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {node: older, gone: true}
  - patch: {host: older, spec: {bmc: {address: *bmc}}}
  - annotate: {host: older, with: {baremetalhost.metal3.io/detached: null}}
  - wait: &held {host: older, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - expect: {host: older, status: {errorMessage: "*default/owner had it first*"}, pyrite_only: true}
  - restart: {database: lose}
  - settle: {}
  - expect: *held
  - expect: {host: owner, status: {operationalStatus: OK}}
  - expect: {kind: Event, has: {reason: HostInDoubt, involvedObject: {name: owner}}, at_most: 0}

  # The node stays with the server that runs.
  - patch: {host: owner, spec: {bmc: {address: "redfish://typo.test/redfish/v1/Systems/1"}}}
  - settle: {}
  - expect: {host: owner, status: {conditions: [{type: InDoubt, reason: OtherServer}]}}
  - expect: {node: owner, has: {driver_info: {redfish_address: "https://rack.test"}}}
  - expect: *held
  - patch: {host: owner, spec: {bmc: {address: *bmc}}}
  - wait: {host: owner, status: {operationalStatus: OK}}

  # A node that comes later has no claim, even while the host's own is lost.
  - request: {method: POST, path: /v1/nodes, body: {name: later, driver: ipmi, driver_info: {ipmi_address: rack.test}}}
  - request: {method: PUT, path: /v1/nodes/later/states/provision, body: {target: manage}}
  - advance: 5s
  - request: {method: PUT, path: /v1/nodes/later/states/provision, body: {target: adopt}}
  - request: {method: PUT, path: /v1/nodes/default~owner/maintenance, body: {}}
  - advance: 10s
  - request: {method: DELETE, path: /v1/nodes/default~owner}
  - settle: {}
  - expect: {node: owner, state: active}

  # It takes both a detach of the one and the flag on the other.
  - host: {name: heir, spec: {externallyProvisioned: true, bmc: {address: *bmc}}}
  - settle: {}
  - expect: {host: heir, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - annotate: {host: owner, with: {baremetalhost.metal3.io/detached: ""}}
  - settle: {}
  - expect: *held
  - delete: {host: older}
  - annotate: {host: older, with: {pyrite.dev/force-delete: ""}}
  - wait: {host: heir, state: externally provisioned, status: {operationalStatus: OK}}
  - expect: {server: heir, power: "on", image: true, counters: {wipes: 1, power_offs: 1}}
