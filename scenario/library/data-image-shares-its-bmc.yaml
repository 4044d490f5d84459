name: data-image-shares-its-bmc
description: A DataImage goes by what the BMC's drives hold, and leaves alone a disc that is still in and another client's floppy.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}

  # The disc is gone again by the time that the drive is read.
  - rule: {name: insert, when: {node: w, method: POST, path: /v1/nodes/*/vmedia}, then: {pause: true}}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: &one http://images.test/data-1.iso}}
  - annotate: &reboot {host: w, with: {reboot.metal3.io: ""}}
  - wait: {rule: insert}
  - rule: {name: read, when: {node: w, method: GET, path: /v1/nodes/*/vmedia}, then: {pause: true}}
  - unrule: insert
  - wait: {server: w, has: {media: {cdrom: *one}}}
  - request: {method: DELETE, path: /v1/nodes/default~w/vmedia}
  - unrule: read
  - wait: {kind: DataImage, name: w, has: {status: {attachedImage: {url: ""}, error: {message: "*did not insert*"}}}, pyrite_only: true}
  - wait: {server: w, power: "on", has: {media: {cdrom: *one}}, pyrite_only: true}
  - settle: {}

  # This server does not boot from virtual media, so an adoption leaves its disc in.
  - mark: {}
  - restart: {database: lose}
  - settle: {}
  - expect: {node: w, method: POST, path: /v1/nodes/*/vmedia, at_most: 0, pyrite_only: true}

  - request: {method: POST, path: /v1/nodes/default~w/vmedia, body: {device_type: floppy, image_url: &floppy http://images.test/tools.img}}
  - patch: {kind: DataImage, name: w, spec: {url: &two http://images.test/data-2.iso}}
  - annotate: *reboot
  - wait: {server: w, power: "on", has: {media: {cdrom: *two, floppy: *floppy}}, pyrite_only: true}
