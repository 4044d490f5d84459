name: external-after-a-live-iso
description: A node that has run a live ISO can adopt a server that runs something else.
ironic: {timing: fast}
steps:
  - host: {name: worker-1, image: true}
  - patch: {host: worker-1, spec: {disablePowerOff: true, online: true}}
  - patch: {host: worker-1, spec: {image: {checksum: null, format: live-iso, url: "http://images.test/live.iso"}}}
  - settle: {}
  - patch: {host: worker-1, spec: {image: null}}
  - patch: {host: worker-1, spec: {externallyProvisioned: true}}
  - advance: 3h
  - expect: {node: worker-1, state: active}
