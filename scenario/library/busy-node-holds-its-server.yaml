name: busy-node-holds-its-server
description: A host is held back while another client's node is at work on its server, and goes on when that work has ended.
steps:
  - rule: {name: hold, when: {state: inspect wait}, then: {pause: true}, times: 1}
  - request: {method: POST, path: /v1/nodes, body: {name: theirs, driver: redfish, driver_info: {redfish_address: "https://rack.test"}}}
  - request: {method: PUT, path: /v1/nodes/theirs/states/provision, body: {target: manage}}
  - advance: 5s
  - request: {method: PUT, path: /v1/nodes/theirs/states/provision, body: {target: inspect}}
  - settle: {}

  - host: {name: w, image: true, spec: {bmc: {address: "redfish://rack.test"}}}
  - wait: {host: w, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}, pyrite_only: true}
  - settle: {}
  - expect: {node: w, gone: true, pyrite_only: true}

  - request: {method: PUT, path: /v1/nodes/theirs/states/provision, body: {target: abort}}
  - wait: {host: w, state: provisioned}
