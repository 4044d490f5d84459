name: undeploying-fails-to-erase
description: An unexpected image stays in doubt if the cleaning that another client began has failed.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - backup: cluster
  - settle: {}
  - restore: cluster
  - settle: {}
  - rule: {when: {state: clean wait}, then: {fail: injected failure}, times: 2}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - settle: {}
  - advance: 3h
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: UnexpectedImage}]}}
