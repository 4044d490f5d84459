name: adopted-node-is-redeployed-by-another
description: The doubt outlasts the return of the node to active.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - settle: {}
  - expect: {host: w, event: HostInDoubt}
  - request: {method: PATCH, path: /v1/nodes/default~w, body: [{op: add, path: /instance_info/image_source, value: "http://images.test/other.qcow2"}, {op: add, path: /instance_info/image_checksum, value: "http://images.test/other.sha256"}]}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: active}}
  - advance: 1h
  - expect: {server: w, image: "http://images.test/other.qcow2"}
  - expect: {host: w, status: {conditions: [{type: Ready, status: "False"}]}}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
