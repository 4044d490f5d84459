name: late-undeploy-outlives-two-crashes
description: The third operator, too, knows of the first one's `deleted` before it deploys.
ironic: {timing: instant}
steps:
  - trap: {request: deleted, by: 1ms, then: crash-in-flight}
  - trap: {request: deleted, then: crash-after}
  - rule: {when: {step: write_image}, then: {fail: injected failure}, times: 1}
  - host: {name: worker-0, image: true}
  - settle: {}
  - expect: {kept: P7}
