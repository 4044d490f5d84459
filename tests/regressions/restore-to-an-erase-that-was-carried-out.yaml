name: restore-to-an-erase-that-was-carried-out
description: A status that has never begun a deployment does not explain the one that the node has had since.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - backup: cluster
  - settle: {}
  - restore: cluster
  - settle: {}
  - annotate: {host: worker-0, with: {pyrite.dev/resolve: erase}}
  - trap: {request: create-event, by: 10m, skip: 1, then: fail-in-flight}
  - settle: {until: {trapped: true}}
  - backup: cluster
  - settle: {}
  - restore: cluster
  - expect: {kept: P12}
  - settle: {}
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
