# 80 Arm cores, a 100 Gb NIC and one disk. Its BIOS has no boot mode to choose.
inventory:
  hostname: localhost.localdomain
  system_vendor:
    manufacturer: Pyrite
    product_name: Galena 80
    firmware: {vendor: Pyrite, version: 1.8.0, build_date: 03/14/2026}
  cpu: {architecture: aarch64, count: 80, socket_count: 1, frequency: "3000.0", model_name: Neoverse-N1, flags: [aes, asimd, atomics, crc32, fp, sha2]}
  memory: {physical_mb: 131072, total: 137438953472}
  interfaces:
    - name: enP1p1s0f0np0
      mac_address: "02:00:00:00:00:01"
      ipv4_address: 198.18.0.10
      has_carrier: true
      speed_mbps: 100000
      vendor: "0x15b3"
      product: "0x101d"
      driver: mlx5_core
      pci_address: "0001:01:00.0"
      # swp12 of leaf-2a, in VLAN 200
      lldp: [[1, "040200aa000003"], [2, "057377703132"], [5, "6c6561662d3261"], [127, "0080c20100c8"], [0, ""]]
    - name: enP3p3s0
      mac_address: "02:00:00:00:00:02"
      ipv4_address: null
      has_carrier: false
      speed_mbps: null
      vendor: "0x8086"
      product: "0x1533"
      driver: igb
      pci_address: "0003:03:00.0"
  disks:
    - {name: /dev/sda, size: 480103981056, rotational: false, model: Pyrite SSD 480, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:0:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:0:0"}
bios_registry:
  - {name: AncMode, value: "Monolithic", attribute_type: Enumeration, allowable_values: ["Monolithic", "Hemisphere", "Quadrant"], read_only: false, reset_required: true}
  - {name: SriovGlobalEnable, value: "Enabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled"], read_only: false, reset_required: true}
  - {name: ActiveCores, value: "80", attribute_type: Integer, lower_bound: 1, upper_bound: 80, read_only: false}
  - {name: HttpBootUri, value: null, attribute_type: String, max_length: 255, read_only: false}
