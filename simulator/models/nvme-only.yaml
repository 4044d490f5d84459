# One socket, 25 Gb NICs and two NVMe disks. It has no /dev/sda, so a host needs root device hints.
inventory:
  hostname: localhost.localdomain
  system_vendor:
    manufacturer: Pyrite
    product_name: Flint 110
    firmware: {vendor: Pyrite, version: 2.4.1, build_date: 03/14/2026}
  cpu: {architecture: x86_64, count: 64, socket_count: 1, frequency: "3100.0", model_name: Pyrite Edge 32-Core, flags: [aes, avx2, avx512f, fpu, pdpe1gb, pse, sse4_2, svm]}
  memory: {physical_mb: 262144, total: 274877906944}
  interfaces:
    - name: ens1f0np0
      mac_address: "02:00:00:00:00:01"
      ipv4_address: 198.18.0.10
      has_carrier: true
      speed_mbps: 25000
      vendor: "0x15b3"
      product: "0x1017"
      driver: mlx5_core
      pci_address: "0000:41:00.0"
      # Ethernet7 of leaf-1a, in VLAN 100
      lldp: [[1, "040200aa000001"], [2, "0545746865726e657437"], [5, "6c6561662d3161"], [127, "0080c2010064"], [0, ""]]
    - name: ens1f1np1
      mac_address: "02:00:00:00:00:02"
      ipv4_address: null
      has_carrier: true
      speed_mbps: 25000
      vendor: "0x15b3"
      product: "0x1017"
      driver: mlx5_core
      pci_address: "0000:41:00.1"
      # Ethernet7 of leaf-1b, in VLAN 100
      lldp: [[1, "040200aa000002"], [2, "0545746865726e657437"], [5, "6c6561662d3162"], [127, "0080c2010064"], [0, ""]]
  disks:
    - {name: /dev/nvme0n1, size: 960197124096, rotational: false, model: Pyrite NV 960, tran: nvme, by_path: "/dev/disk/by-path/pci-0000:c1:00.0-nvme-1"}
    - {name: /dev/nvme1n1, size: 3840755982336, rotational: false, model: Pyrite NV 3840, tran: nvme, by_path: "/dev/disk/by-path/pci-0000:c2:00.0-nvme-1"}
bios_registry:
  - {name: BootMode, value: "Uefi", attribute_type: Enumeration, allowable_values: ["Bios", "Uefi"], read_only: false, reset_required: true}
  - {name: LogicalProc, value: "Enabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled"], read_only: false, reset_required: true}
  - {name: SriovGlobalEnable, value: "Disabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled"], read_only: false, reset_required: true}
  - {name: ProcCStates, value: "Enabled", attribute_type: Enumeration, allowable_values: ["Enabled", "Disabled", "Autonomous"], read_only: false, reset_required: true}
  - {name: NumaNodesPerSocket, value: "1", attribute_type: Enumeration, allowable_values: ["1", "2", "4"], read_only: false, reset_required: true}
  - {name: AcPwrRcvryUserDelay, value: "60", attribute_type: Integer, lower_bound: 60, upper_bound: 600, read_only: false}
  - {name: AssetTag, value: "", attribute_type: String, min_length: 0, max_length: 63, read_only: false}
  - {name: SystemModelName, value: Flint 110, attribute_type: String, read_only: true}
  - {name: SetupPassword, value: null, attribute_type: Password, min_length: 0, max_length: 32, read_only: false}
