name: switch-to-live-iso
description: A change from a disk image to a live ISO deprovisions first, since an active node cannot be changed.
steps:
  - host: {name: worker-0, image: true, virtual_media: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - never: {node: worker-0, state: active, has: {deploy_interface: direct, instance_info: {boot_iso: "*"}}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/live.iso, format: live-iso, checksum: null}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned, image: {format: live-iso}}}}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, deleted, active]}
  - expect: {node: worker-0, has: {deploy_interface: ramdisk, instance_info: {boot_iso: http://images.test/live.iso, image_source: null}}}
  - expect: {server: worker-0, booted_from: iso, image: false, counters: {wipes: 2, deploys: 2}}
