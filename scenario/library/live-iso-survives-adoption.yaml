name: live-iso-survives-adoption
description: A new node leaves a live ISO in the drive, whether the spec or only the status names it, and the next image is written as usual.
steps:
  - host: {name: worker-0, virtual_media: true, spec: &live {image: {url: http://images.test/live.iso, format: live-iso}}}
  - host: {name: handed-over, virtual_media: true, spec: *live}
  - host: {name: renamed, virtual_media: true, spec: *live}
  - host: {name: on-disk, virtual_media: true, image: true}
  - settle: {}
  - patch: {host: handed-over, spec: {externallyProvisioned: true, image: null}}
  - patch: {host: renamed, spec: {externallyProvisioned: true, image: {url: http://images.test/other.iso}}}
  - settle: {}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - restart: {database: lose}
  - settle: {}
  - expect: {node: worker-0, state: active}
  - expect: {server: worker-0, has: {iso: http://images.test/live.iso}}
  - expect: {server: handed-over, has: {iso: http://images.test/live.iso}}
  - expect: {node: renamed, has: {instance_info: {boot_iso: http://images.test/other.iso}}}
  - expect: {node: on-disk, state: active, has: {instance_info: {boot_iso: null}}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256, format: null}}}
  - wait: {server: worker-0, image: http://images.test/os-1.qcow2}

  # The ISO is named only after an adoption has failed, and the next one knows of it.
  - rule: {name: refuse, when: {node: told-late, state: adopting}, then: {fail: no boot device}}
  - host: {name: told-late, virtual_media: true, spec: {externallyProvisioned: true}, server: {power: "on"}}
  - wait: {host: told-late, status: {errorType: provisioned registration error}}
  - patch: {host: told-late, spec: *live}
  - unrule: refuse
  - wait: {node: told-late, state: active}
  - expect: {node: told-late, has: {deploy_interface: ramdisk, instance_info: {boot_iso: http://images.test/live.iso}}}
