name: limit-holds-across-two-crashes
description: A verb of the operator before last is still on its way, and keeps its slot.
seed: 2
ironic: {timing: realistic}
operator: {provisioning_limit: 2}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - host: {name: worker-2, image: true}
  - host: {name: worker-4, image: true, virtual_media: true}
  - trap: {request: active, by: 5s, then: crash-in-flight}
  - settle: {until: {node: worker-4, state: cleaning}}
  - annotate: {host: worker-4, with: {baremetalhost.metal3.io/paused: ""}}
  - trap: {request: edit-host, by: 1ms, skip: 1, then: crash-in-flight}
  - trap: {request: provide, then: crash-after}
  - settle: {}
  - expect: {kept: P6}
