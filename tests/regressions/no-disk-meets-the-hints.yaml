name: no-disk-meets-the-hints
description: >-
  A host with no hints asks for /dev/sda. On a server that has only NVMe disks the agent finds no such device, so the deployment fails
  and nothing is written. A right hint then mends it.
steps:
  - host: {name: nvme, image: true, server: {disks: [{name: /dev/nvme0n1, size_gb: 960}]}}
  - wait: {node: nvme, has: {instance_info: {root_device: {name: s== /dev/sda}}}}
  - settle: {until: {host: nvme, status: {errorType: provisioning error}}}
  - expect: {host: nvme, status: {errorType: provisioning error}}
  - expect: {server: nvme, image: false}
  - patch: {host: nvme, spec: {rootDeviceHints: {deviceName: /dev/nvme0n1}}}
  - wait: {host: nvme, status: {provisioning: {state: provisioned}}}
  - expect: {server: nvme, has: {root_disk: /dev/nvme0n1}}
