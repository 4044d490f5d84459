name: late-reply-undoes-a-poll
description: A late reading of a node replaces a newer one, and the next poll puts that right.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - delete: {host: worker-0}
  - trap: {request: read-node, by: 25s, skip: 5, then: delay-reply}
  - settle: {}
  - host: {name: worker-0, image: true}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}
  - expect: {kept: P7}
