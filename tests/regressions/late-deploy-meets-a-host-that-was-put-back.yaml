name: late-deploy-meets-a-host-that-was-put-back
description: The record of the `active` went with the status, but the node shows that it was made ready for one.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: active, by: 2h, then: fail-in-flight}
  - settle: {until: {trapped: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - put_back: {host: worker-0}
  - expect: {kept: P7}
