name: late-deploy-meets-a-restored-node
description: Ironic's database goes back to where a crashed operator's `active` would be accepted. The node is deleted first.
seed: 140172
ironic: {timing: instant}
operator: {host_claims: true}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - trap: {request: active, by: 2s, then: delay}
  - settle: {until: {node: worker-0, state: deploying}}
  - backup: ironic
  - patch: {host: worker-0, spec: {image: null}}
  - trap: {request: read-node, then: crash-after}
  - trap: {request: manage, by: 25s, then: delay-reply}
  - settle: {until: {trapped: true}}
  - restore: ironic
  - expect: {kept: P12}
