name: data-image
description: A DataImage goes into the virtual drive at the next reboot, and its deletion waits for the one after.
steps:
  - host: {name: worker-0, image: true, virtual_media: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - never: {kind: DataImage, has: {status: {error: {message: "?*"}}}, pyrite_only: true}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data-1.iso}}
  - wait: {kind: DataImage, name: worker-0, has: {metadata: {finalizers: [dataimage.metal3.io], ownerReferences: [{name: worker-0}]}}}
  - expect: {node: worker-0, method: POST, path: /v1/nodes/*/vmedia, at_most: 0}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - advance: 10s
  - expect: {server: worker-0, power: "on", counters: {power_offs: 2}, pyrite_only: true}
  - wait: {server: worker-0, power: "on", counters: {power_offs: 2}}
  - expect: {server: worker-0, has: {media: {cdrom: http://images.test/data-1.iso}}}
  - wait: {kind: DataImage, name: worker-0, has: {status: {attachedImage: {url: http://images.test/data-1.iso}}}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}

  # Between two discs, the status says that the drive is empty.
  - rule: {name: insert, when: {node: worker-0, method: POST, path: /v1/nodes/*/vmedia}, then: {pause: true}}
  - patch: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data-2.iso}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {rule: insert}
  - expect: {kind: DataImage, name: worker-0, has: {status: {attachedImage: {url: ""}}}, pyrite_only: true}
  - unrule: insert
  - wait: {server: worker-0, power: "on", counters: {power_offs: 3}}
  - expect: {server: worker-0, has: {media: {cdrom: http://images.test/data-2.iso}}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}

  - delete: {kind: DataImage, name: worker-0}
  - expect: {kind: DataImage, name: worker-0, gone: false}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {kind: DataImage, name: worker-0, gone: true}
  - expect: {server: worker-0, has: {media: {cdrom: null}}}
  - wait: {server: worker-0, power: "on", counters: {power_offs: 4}}

  # A server that is to stay off gets no disc.
  - patch: {host: worker-0, spec: {online: false}}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data-1.iso}}
  - settle: {}
  - expect: {server: worker-0, power: "off", has: {media: {cdrom: null}}}
