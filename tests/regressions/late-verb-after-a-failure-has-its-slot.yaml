name: late-verb-after-a-failure-has-its-slot
description: A crashed operator's `active` stays within the limit, although the new operator's own deployment has failed by then.
ironic: {timing: realistic}
operator: {provisioning_limit: 1}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - trap: {request: active, by: 25s, then: crash-in-flight}
  - rule: {when: {state: deploying}, then: {fail: injected failure}, times: 1}
  - settle: {}
  - expect: {kept: P6}
