name: data-image-holds-nothing-up
description: An attached DataImage holds up neither a detached host's clean-up nor a deleted host's.
steps:
  - host: {name: detached, image: true, virtual_media: true}
  - host: {name: deleted, image: true, virtual_media: true}
  - apply: {kind: DataImage, metadata: {name: detached}, spec: {url: http://images.test/data.iso}}
  - apply: {kind: DataImage, metadata: {name: deleted}, spec: {url: http://images.test/data.iso}}
  - wait: {host: detached, status: {provisioning: {state: provisioned}}}
  - wait: {host: deleted, status: {provisioning: {state: provisioned}}}
  - annotate: {host: detached, with: {reboot.metal3.io: ""}}
  - annotate: {host: deleted, with: {reboot.metal3.io: ""}}
  - wait: {server: detached, power: "on", has: {media: {cdrom: http://images.test/data.iso}}}
  - wait: {server: deleted, power: "on", has: {media: {cdrom: http://images.test/data.iso}}}

  - annotate: {host: detached, with: {baremetalhost.metal3.io/detached: ""}}
  - delete: {kind: DataImage, name: detached}
  - delete: {host: deleted}
  - wait: {kind: DataImage, name: detached, gone: true}
  - wait: {kind: DataImage, name: deleted, gone: true}
  - expect: {server: detached, power: "on", has: {media: {cdrom: http://images.test/data.iso}}}
