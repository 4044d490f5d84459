name: eject-outlives-a-crash
description: A crashed operator's late eject does not take out the new disc.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: "http://images.test/data-2.iso"}}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - settle: {}
  - trap: {request: media, by: 5s, then: crash-in-flight}
  - patch: {kind: DataImage, metadata: {name: worker-0}, spec: {url: "http://images.test/data-1.iso"}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - settle: {}
  - expect: {kept: P7}
