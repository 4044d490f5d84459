name: twin-deploys-before-the-host-has-gone
description: The disk is erased for the deleted host, and its twin writes to it before the finalizer is off.
seed: 224015
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - trap: {request: read-host, by: 2s, skip: 2, then: delay-reply}
  - delete: {host: worker-0}
  - settle: {}
  - expect: {kept: P13}
