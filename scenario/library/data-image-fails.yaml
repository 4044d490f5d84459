name: data-image-fails
description: A disc that cannot be inserted keeps its server off and is tried ever more rarely, until it is corrected or deleted.
ironic: {missing_images: [http://images.test/missing.iso]}
steps:
  - host: {name: w, image: true, virtual_media: true}
  - host: {name: ipmi, image: true, spec: {bmc: {address: "ipmi://ipmi.test"}}}
  - settle: {}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: http://images.test/missing.iso}}
  - apply: {kind: DataImage, metadata: {name: ipmi}, spec: {url: http://images.test/data.iso}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - annotate: {host: ipmi, with: {reboot.metal3.io: ""}}
  - wait: {kind: DataImage, name: w, has: {status: {lastReconciled: "?*", attachedImage: {url: ""}, error: {count: 1, message: "*not found*"}}}}
  # The pauses are 5, 10, 20, 40 and 80 seconds.
  - advance: 100s
  - expect: {kind: DataImage, name: w, has: {status: {error: {count: 5}}}, pyrite_only: true}
  - expect: {node: w, method: POST, path: /v1/nodes/*/vmedia, count: 5, at_most: 5, pyrite_only: true}
  - expect: {host: w, status: {poweredOn: false, conditions: [{type: Progressing, message: "*DataImage*"}]}, pyrite_only: true}
  - expect: {kind: DataImage, name: ipmi, has: {status: {error: {message: "*virtual media*"}}}}
  - expect: {server: ipmi, power: "off", pyrite_only: true}

  # Neither an edit nor a deletion waits for the pause to end.
  - delete: {kind: DataImage, name: ipmi}
  - patch: {kind: DataImage, name: w, spec: {url: not a URL}}
  - advance: 10s
  - expect: {kind: DataImage, name: ipmi, gone: true, pyrite_only: true}
  - expect: {kind: DataImage, name: w, has: {status: {error: {message: "*spec.url*"}}}, pyrite_only: true}
  - rule: {name: refuse, when: {method: POST, path: /v1/nodes/*/vmedia}, then: {status: 400}}
  - patch: {kind: DataImage, name: w, spec: {url: http://images.test/data-1.iso}}
  - wait: {kind: DataImage, name: w, has: {status: {error: {message: "*would not*"}}}, pyrite_only: true}
  - unrule: refuse
  - patch: {kind: DataImage, name: w, spec: {url: http://images.test/data-2.iso}}
  - advance: 20s
  - expect: {server: w, power: "on", has: {media: {cdrom: http://images.test/data-2.iso}}, pyrite_only: true}
  - expect: {kind: DataImage, name: w, has: {status: {attachedImage: {url: http://images.test/data-2.iso}, error: {message: ""}}}}
  - expect: {server: ipmi, power: "on"}

  # A disc that will not come out keeps its DataImage, and a success has made the pauses short again.
  - rule: {name: stuck, when: {method: DELETE, path: /v1/nodes/*/vmedia}, then: {status: 400}, times: 1}
  - delete: {kind: DataImage, name: w}
  - patch: {host: w, spec: {online: false}}
  - wait: {kind: DataImage, name: w, has: {status: {attachedImage: {url: "?*"}, error: {count: 1}}}, pyrite_only: true}
  - advance: 20s
  - expect: {kind: DataImage, name: w, gone: true, pyrite_only: true}
  - expect: {server: w, power: "off", has: {media: {cdrom: null}}}

  # Ironic passes on a breakdown of the BMC as one of its own, which is the disc's failure all the same.
  - rule: {name: broken, when: {method: POST, path: /v1/nodes/*/vmedia}, then: {status: 500}}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: http://images.test/data-3.iso}}
  - patch: {host: w, spec: {online: true}}
  - wait: {kind: DataImage, name: w, has: {status: {error: {count: 1, message: "*would not*"}}}, pyrite_only: true}
  - unrule: broken
  - wait: {server: w, power: "on", has: {media: {cdrom: http://images.test/data-3.iso}}, pyrite_only: true}
