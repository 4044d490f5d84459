name: late-adoption-meets-no-erased-server
description: A crashed operator's `adopt` does not make a node active that has been erased and is to be inspected.
ironic: {timing: instant}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - trap: {request: adopt, by: 15ms, then: crash-in-flight}
  - settle: {until: {trapped: true}}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - patch: {host: worker-0, spec: {image: null}}
  - expect: {kept: P7}
