name: root-device-hints
description: The image goes to the disk that the hints name, or else to that of the hardware profile or the RAID root volume.
steps:
  - host:
      name: hinted
      image: true
      spec: {hardwareProfile: openstack, rootDeviceHints: {deviceName: /dev/sdb, hctl: "0:0:1:0", serialNumber: D-2, wwn: "0x50", model: Fast, minSizeGigabytes: 100, rotational: false}}
      server: {disks: [{name: /dev/sda, size_gb: 50}, {name: /dev/sdb, size_gb: 960, serial: D-2, wwn: "0x50", model: Very Fast, rotational: false}]}
  - host: {name: plain, image: true, spec: {image: {format: qcow2}}}
  - host: {name: any-disk, image: true, spec: {hardwareProfile: empty}}
  - host: {name: mirrored, image: true, spec: {raid: {softwareRAIDVolumes: [{level: "1", rootVolume: true}]}}, server: &two {disks: [{name: /dev/sda, size_gb: 960}, {name: /dev/sdb, size_gb: 960}]}}
  - host: {name: data-raid, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}, server: *two}
  - host: {name: virtual, spec: {bmc: {address: "libvirt://192.0.2.1:6230"}}}
  - host: {name: openstack, spec: {hardwareProfile: openstack}}
  - host: {name: dell, spec: {hardwareProfile: dell}}
  - host: {name: dell-raid, spec: {hardwareProfile: dell-raid}}
  - settle: {}
  - expect: {server: hinted, has: {root_disk: /dev/sdb}}
  - expect: {node: hinted, has: {instance_info: {root_device: {name: s== /dev/sdb, hctl: "s== 0:0:1:0", serial: s== D-2, wwn: s== 0x50, model: <in> Fast, size: ">= 100", rotational: "false", vendor: null}}}}
  - expect: {node: plain, state: active, has: {instance_info: {image_disk_format: qcow2, root_device: {name: s== /dev/sda, by_path: null, hctl: null, size: null, rotational: null}}}}
  - expect: {host: plain, event: ProfileSet, status: {hardwareProfile: unknown}}
  - expect: {node: any-disk, state: active, has: &unhinted {instance_info: {root_device: {name: null, hctl: null}}}}
  - expect: {node: mirrored, state: active, has: *unhinted}
  - expect: {host: data-raid, status: {provisioning: {rootDeviceHints: {deviceName: /dev/sda}}}}
  - expect: {host: virtual, status: {hardwareProfile: libvirt, provisioning: {rootDeviceHints: {deviceName: /dev/vda}}}}
  - expect: {host: openstack, status: {hardwareProfile: openstack, provisioning: {rootDeviceHints: {deviceName: /dev/vdb}}}}
  - expect: {host: dell, status: {provisioning: {rootDeviceHints: {hctl: "0:0:0:0", deviceName: null}}}}
  - expect: {host: dell-raid, status: {provisioning: {rootDeviceHints: {hctl: "0:2:0:0"}}}}

  # The profile is chosen once.
  - patch: {host: dell, spec: {hardwareProfile: openstack}}
  - host:
      name: no-such-disk
      image: true
      spec: {rootDeviceHints: {deviceName: /dev/disk/by-path/pci-0, vendor: Acme, wwnWithExtension: "0x5001", wwnVendorExtension: "0x01", minSizeGigabytes: 1, rotational: true}}
  - wait: {node: no-such-disk, has: {instance_info: {root_device: {by_path: s== /dev/disk/by-path/pci-0, name: null, vendor: <in> Acme, wwn_with_extension: s== 0x5001, wwn_vendor_extension: s== 0x01, size: ">= 1", rotational: "true"}}}}
  - wait: {host: no-such-disk, status: {errorType: provisioning error}}
  - expect: {server: no-such-disk, image: false}
  - expect: {host: dell, status: {hardwareProfile: dell}}
  - patch: {host: no-such-disk, spec: {rootDeviceHints: null}}
  - wait: {host: no-such-disk, state: provisioned}
