name: deployment-is-called-off
description: A deployment starts over when its image or custom method changes, and not for a new checksum, password or plain reboot.
steps:
  - rule: {name: hold, when: {state: wait call-back}, then: {pause: true}}
  - host: {name: new-image, image: true}
  - host: {name: new-method, spec: &custom {customDeploy: {method: first}}}
  - host: {name: added-image, spec: *custom}
  - host: {name: withdrawn, image: true}
  - host: {name: kept, image: true}
  - settle: {}
  - patch: {host: new-image, spec: &second {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}
  - patch: {host: new-method, spec: {customDeploy: {method: second}}}
  - patch: {host: added-image, spec: *second}
  - patch: {host: withdrawn, spec: {image: null}}
  - patch: {host: kept, spec: {image: {checksum: http://images.test/all.sha256}}}
  - patch: {kind: Secret, name: kept-bmc, stringData: {password: rotated}}
  - annotate: {host: kept, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {node: new-image, target: deleted}
  - expect: {node: new-method, target: deleted}
  - expect: {node: added-image, target: deleted}
  - expect: {host: withdrawn, state: available}
  - expect: {host: kept, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  # Ironic gets the new password only when its work has ended.
  - expect: {kind: Event, has: {reason: BMCAccessValidated, involvedObject: {name: kept}}, at_most: 1, pyrite_only: true}

  - unrule: hold
  - settle: {}
  - expect: {server: new-image, image: http://images.test/os-2.qcow2}
  - expect: {host: new-method, status: {provisioning: {state: provisioned, customDeploy: {method: second}}}}
  - expect: {node: added-image, state: active, has: {instance_info: {image_source: http://images.test/os-2.qcow2}}}
  - expect: {node: kept, verbs: [manage, inspect, provide, active]}
  - expect: {kind: Event, has: {reason: BMCAccessValidated, involvedObject: {name: kept}}, count: 2, at_most: 2}
