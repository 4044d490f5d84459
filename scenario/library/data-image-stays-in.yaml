name: data-image-stays-in
description: A disc stays in its drive through reboots, crashes and a lost database, and only a DataImage's own disc is ejected.
steps:
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: &one http://images.test/data-1.iso}}
  - host: {name: w, image: true, virtual_media: true}
  - settle: {}
  - expect: {node: w, method: POST, path: /v1/nodes/*/vmedia, at_most: 0}
  - trap: {request: media, then: crash-after}
  - annotate: &reboot {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - annotate: *reboot
  - settle: {}
  - expect: {kind: DataImage, name: w, has: {status: {attachedImage: {url: *one}}}}
  - expect: {node: w, method: POST, path: /v1/nodes/*/vmedia, at_most: 1, pyrite_only: true}
  - expect: {node: w, method: DELETE, path: /v1/nodes/*/vmedia, at_most: 0}

  # An adoption empties the drive. What comes back is the disc that was in, not the next one.
  - patch: {kind: DataImage, name: w, spec: {url: &two http://images.test/data-2.iso}}
  - restart: {database: lose}
  - settle: {}
  - expect: {server: w, power: "on", has: {media: {cdrom: *one}}, pyrite_only: true}

  # An eject that lands after a crash does not take the new disc out.
  - trap: {request: media, by: 20s, then: crash-in-flight}
  - annotate: *reboot
  - wait: {server: w, power: "on", has: {media: {cdrom: *two}}, pyrite_only: true}
  - settle: {}
  - expect: {server: w, power: "on", has: {media: {cdrom: *two}}, pyrite_only: true}

  # A disc that someone has taken out goes in again at the next reboot.
  - request: {method: DELETE, path: /v1/nodes/default~w/vmedia}
  - patch: {host: w, metadata: {labels: {rack: one}}}
  - settle: {}
  - expect: {server: w, has: {media: {cdrom: null}}}
  - annotate: *reboot
  - advance: 20s
  - expect: {server: w, power: "on", has: {media: {cdrom: *two}}, pyrite_only: true}

  - delete: {kind: DataImage, name: w}
  - settle: {}
  - expect: {kind: DataImage, name: w, gone: false}
  - expect: {server: w, has: {media: {cdrom: *two}}}
  - restart: {database: lose}
  - wait: {kind: DataImage, name: w, gone: true, pyrite_only: true}
  - expect: {server: w, power: "on", has: {media: {cdrom: null}}, pyrite_only: true}

  - settle: {}
  - request: {method: POST, path: /v1/nodes/default~w/vmedia, body: {device_type: cdrom, image_url: http://images.test/tools.iso}}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: *one}}
  - settle: {}
  - delete: {kind: DataImage, name: w}
  - wait: {kind: DataImage, name: w, gone: true, pyrite_only: true}
  - expect: {server: w, has: {media: {cdrom: http://images.test/tools.iso}}, pyrite_only: true}
