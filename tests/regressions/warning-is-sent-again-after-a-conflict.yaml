name: warning-is-sent-again-after-a-conflict
description: The warning that a disk may be erased is stored before `deleted`, although its first creation meets a conflict.
ironic: {max_version: "1.109", timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: active, by: 5s, then: delay}
  - settle: {until: {trapped: true}}
  - trap: {request: create-event, skip: 1, then: conflict}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  - expect: {kept: P2}
