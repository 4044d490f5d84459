# Two accelerators, an InfiniBand port, a SATA disk to boot from and an NVMe disk for data.
inventory:
  hostname: localhost.localdomain
  system_vendor:
    manufacturer: Pyrite
    product_name: Topaz 220
    firmware: {vendor: Pyrite, version: 3.0.7, build_date: 03/14/2026}
  cpu: {architecture: x86_64, count: 112, socket_count: 2, frequency: "2000.0", model_name: Pyrite Max 28-Core, flags: [aes, amx_tile, avx2, avx512f, fpu, pdpe1gb, pse, sse4_2, vmx]}
  memory: {physical_mb: 1048576, total: 1099511627776}
  interfaces:
    - name: ens10f0
      mac_address: "02:00:00:00:00:01"
      ipv4_address: 198.18.0.10
      has_carrier: true
      speed_mbps: 25000
      vendor: "0x8086"
      product: "0x159b"
      driver: ice
      pci_address: "0000:31:00.0"
      # Ethernet1/9 of leaf-4a, in VLAN 400
      lldp: [[1, "040200aa000005"], [2, "0545746865726e6574312f39"], [5, "6c6561662d3461"], [127, "0080c2010190"], [0, ""]]
    - name: ibp75s0
      mac_address: "00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:02"
      ipv4_address: null
      has_carrier: true
      speed_mbps: 200000
      vendor: "0x15b3"
      product: "0x101b"
      driver: mlx5_core
      pci_address: "0000:4b:00.0"
  disks:
    - {name: /dev/sda, size: 240057409536, rotational: false, model: Pyrite SSD 240, vendor: PYRITE, wwn: "0x5000000000000000", tran: sas, hctl: "0:0:0:0", by_path: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:0:0:0"}
    - {name: /dev/nvme0n1, size: 7681501126656, rotational: false, model: Pyrite NV 7680, tran: nvme, by_path: "/dev/disk/by-path/pci-0000:e3:00.0-nvme-1"}
  pci_devices:
    - {vendor_id: "10de", product_id: "26b9", class: "030200", revision: a1, bus: "0000:17:00.0"}
    - {vendor_id: "10de", product_id: "26b9", class: "030200", revision: a1, bus: "0000:ca:00.0"}
