name: failed-servicing-outlasts-a-reboot
description: Servicing that fails while a reboot is pending is still aborted once nothing is asked for.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - settle: {until: {node: worker-0, state: servicing}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: []}}
  - expect: {kept: P7}
