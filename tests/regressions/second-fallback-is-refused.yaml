name: second-fallback-is-refused
description: "No breach: the fallback of a forced detach is sent again after the first has landed."
ironic: {max_version: "1.109", timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {node: worker-0, state: deploying}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - trap: {request: deleted, by: 500ms, then: fail-in-flight}
  - trap: {request: deleted, then: crash-before}
  - trap: {request: read-host, by: 2h, skip: 3, then: delay}
  - settle: {}
  - expect: {kept: P2}
