name: restored-to-registering
description: A host whose restored status is behind its node is not deleted as if it had never been worked on.
steps:
  - rule: {name: slow, when: {state: verifying}, then: {pause: true}}
  - host: {name: running, image: true}
  - host: {name: idle}
  - settle: {}
  - backup: cluster
  - unrule: slow
  - settle: {}
  - restore: cluster
  - delete: {host: running}
  - delete: {host: idle}
  - wait: {host: idle, gone: true}
  - expect: {server: idle, power: "off"}
  - settle: {}
  - expect: {host: running, status: {conditions: [{type: InDoubt, reason: UnexpectedImage}]}}
  - expect: {server: running, image: true, power: "on"}
  - annotate: {host: running, with: {pyrite.dev/resolve: erase}}
  - wait: {host: running, gone: true}
  - expect: {server: running, image: false, power: "off"}
