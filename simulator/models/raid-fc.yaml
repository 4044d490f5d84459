# Two sockets, two SSDs and four hard disks behind a RAID controller, and two Fibre Channel ports.
inventory:
  hostname: localhost.localdomain
  system_vendor:
    manufacturer: Pyrite
    product_name: Basalt 740
    firmware: {vendor: Pyrite, version: 5.12.2, build_date: 03/14/2026}
  cpu: {architecture: x86_64, count: 48, socket_count: 2, frequency: "2100.0", model_name: Pyrite Store 12-Core, flags: [aes, avx2, fpu, pdpe1gb, pse, smx, sse4_2, vmx]}
  memory: {physical_mb: 393216, total: 412316860416}
  interfaces:
    - name: eno1
      mac_address: "02:00:00:00:00:01"
      ipv4_address: 198.18.0.10
      has_carrier: true
      speed_mbps: 10000
      vendor: "0x14e4"
      product: "0x16d8"
      driver: bnxt_en
      pci_address: "0000:19:00.0"
      # xe-0/0/21 of leaf-3a, in VLAN 300
      lldp: [[1, "040200aa000004"], [2, "0578652d302f302f3231"], [5, "6c6561662d3361"], [127, "0080c201012c"], [0, ""]]
    - name: eno2
      mac_address: "02:00:00:00:00:02"
      ipv4_address: null
      has_carrier: true
      speed_mbps: 1000
      vendor: "0x14e4"
      product: "0x165f"
      driver: tg3
      pci_address: "0000:01:00.0"
    - name: fc0
      mac_address: "21:00:00:00:00:00:00:03"
      ipv4_address: null
      has_carrier: true
      speed_mbps: 32000
      vendor: "0x1077"
      product: "0x2261"
      driver: qla2xxx
      pci_address: "0000:d8:00.0"
    - name: fc1
      mac_address: "21:00:00:00:00:00:00:04"
      ipv4_address: null
      has_carrier: true
      speed_mbps: 32000
      vendor: "0x1077"
      product: "0x2261"
      driver: qla2xxx
      pci_address: "0000:d8:00.1"
  disks:
    - {name: /dev/sda, size: 480103981056, rotational: false, model: Pyrite SSD 480, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:0:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:0:0"}
    - {name: /dev/sdb, size: 480103981056, rotational: false, model: Pyrite SSD 480, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:1:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:1:0"}
    - {name: /dev/sdc, size: 8001563222016, rotational: true, model: Pyrite Deep 8000, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:2:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:2:0"}
    - {name: /dev/sdd, size: 8001563222016, rotational: true, model: Pyrite Deep 8000, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:3:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:3:0"}
    - {name: /dev/sde, size: 8001563222016, rotational: true, model: Pyrite Deep 8000, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:4:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:4:0"}
    - {name: /dev/sdf, size: 8001563222016, rotational: true, model: Pyrite Deep 8000, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:5:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:5:0"}
bios_registry:
  - {name: BootMode, value: "Uefi", attribute_type: Enumeration, allowable_values: ["LegacyBios", "Uefi"], read_only: false, reset_required: true}
  - {name: LogicalProc, value: "Enabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled"], read_only: false, reset_required: true}
  - {name: SriovGlobalEnable, value: "Disabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled"], read_only: false, reset_required: true}
  - {name: EmbSata, value: "AhciMode", attribute_type: Enumeration, allowable_values: ["AhciMode", "RaidMode", "Off"], read_only: false, reset_required: true}
  - {name: SysMemSize, value: 384 GB, attribute_type: String, read_only: true}
