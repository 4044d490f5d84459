name: data-image-on-old-ironic
description: API 1.93 is enough for a DataImage.
ironic: {max_version: "1.93"}
steps:
  - host: {name: worker-0, image: true, virtual_media: true}
  - wait: {host: worker-0, state: provisioned}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data-1.iso}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {server: worker-0, power: "on", has: {media: {cdrom: http://images.test/data-1.iso}}}
