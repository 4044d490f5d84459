name: both-forget-a-half-written-disk
description: "No breach: host and Ironic both forget a deployment that was under way."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {node: worker-0, state: wait call-back}}
  - patch: {host: worker-0, spec: {image: null}}
  - restart: {database: lose, down_for: 0s}
  - put_back: {host: worker-0}
  - settle: {}
  - delete: {host: worker-0}
  - expect: {kept: P13}
