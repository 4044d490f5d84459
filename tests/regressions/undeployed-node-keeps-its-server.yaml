name: undeployed-node-keeps-its-server
description: Another client undeploys the node of a host whose address was edited, and a copy does not get the server.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true, spec: {automatedCleaningMode: disabled}}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/1", credentialsName: worker-0-bmc}}}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - advance: 3h
  - expect: {host: twin-of-worker-0, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
