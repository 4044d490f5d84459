name: restored-node-proves-no-erase
description: Ironic's backup calls the server free, but its disk holds the image. The deletion erases it.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - patch: {host: w, spec: {image: null}}
  - settle: {}
  - backup: ironic
  - patch: {host: w, spec: {image: "http://images.test/os-2.qcow2"}}
  - settle: {}
  - restore: ironic
  - settle: {}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}, pyrite_only: true}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {server: w, image: false}
