name: other-deployment-outlasts-an-undeployment
description: A deployment that the status does not describe stays in doubt if it is undeployed with no cleaning.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - patch: {host: worker-0, spec: {automatedCleaningMode: disabled}}
  - settle: {}
  - backup: cluster
  - patch: {host: worker-0, spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}
  - settle: {}
  - restore: cluster
  - settle: {}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - settle: {}
  - patch: {host: worker-0, spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}
  - advance: 3h
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
