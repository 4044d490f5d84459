name: undeploying-erases-nothing
description: An unexpected image stays in doubt if it is undeployed with no cleaning.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true, labels: {shard: east}, spec: {automatedCleaningMode: disabled, inspectionMode: disabled}}
  - backup: cluster
  - settle: {}
  - restore: cluster
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - advance: 3h
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: UnexpectedImage}]}}
