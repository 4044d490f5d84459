name: redeployed-by-another-client
description: The node is active again, but with an image that is not the host's.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {node: w, state: available, unlocked: true}
  - request: {method: PATCH, path: /v1/nodes/default~w, body: [{op: add, path: /instance_info, value: {image_source: "http://images.test/os-2.qcow2", image_checksum: "http://images.test/os-2.sha256"}}]}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: active}}
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: OtherDeployment}, {type: Ready, status: "False"}]}}
  - expect: {server: w, image: "http://images.test/os-2.qcow2"}
