name: hardware-inventory
description: All that the agent reports of a server is in the host's status and its HardwareData, and what it could not find is left out.
steps:
  - rule: {name: hold, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - host:
      name: worker-0
      spec: {bootMACAddress: &boot "02:00:5e:00:53:01"}
      server: {cpu_arch: aarch64, cpus: 8, memory_mb: 4096, serial: S-1, disks: [{name: /dev/sda, size_gb: 4096}]}
  - wait: {node: worker-0, state: inspect wait, unlocked: true}
  - request:
      method: POST
      path: /v1/continue_inspection
      body:
        inventory:
          hostname: rack-1
          boot: {pxe_interface: *boot}
          memory: {physical_mb: 4096}
          cpu: {architecture: aarch64, count: 8, frequency: "2399.6", model_name: Altra, flags: [sve, aes]}
          system_vendor: {manufacturer: Acme, product_name: R1, serial_number: S-1, firmware: {vendor: Acme BIOS, version: "2.1", build_date: 01/02/2026}}
          interfaces:
            - {name: eth0, mac_address: *boot, ipv4_address: 192.0.2.7, ipv6_address: "2001:db8::7", speed_mbps: 25000, vendor: "0x8086", product: "0x1572", pci_address: "0000:03:00.0"}
            - {name: eth1, mac_address: "02:00:5e:00:53:02", ipv4_address: null, speed_mbps: -1, vendor: "0x15b3"}
            - {name: tun0, mac_address: "00:00", ipv4_address: 192.0.2.9}
          disks:
            - {name: /dev/sda, size: 4398046511104, rotational: true, hctl: "0:0:1:0", model: Big, vendor: Acme, serial: D-1, wwn: "0x50", wwn_vendor_extension: "0x01", wwn_with_extension: "0x5001"}
            - {name: /dev/sdb, rotational: false, wwn: null}
            - {name: /dev/nvme0n1, by_path: /dev/disk/by-path/pci-0, rotational: false}
        parsed_lldp:
          eth0: {switch_port_id: Ethernet7, switch_chassis_id: "02:00:5e:00:53:ff", switch_system_name: leaf-1, switch_port_untagged_vlan_id: 10, switch_port_vlans: [{id: 20, name: storage}]}
  - unrule: hold
  - wait: {host: worker-0, state: available, event: InspectionComplete}
  - expect:
      host: worker-0
      status:
        hardware: &hardware
          hostname: rack-1
          ramMebibytes: 4096
          cpu: {arch: aarch64, count: 8, clockMegahertz: 2400, model: Altra, flags: [aes, sve]}
          systemVendor: {manufacturer: Acme, productName: R1, serialNumber: S-1}
          firmware: {bios: {vendor: Acme BIOS, version: "2.1", date: 01/02/2026}}
          nics:
            - {name: eth0, mac: *boot, ip: 192.0.2.7, pxe: true, speedGbps: 25, model: 0x8086 0x1572, pciAddress: "0000:03:00.0", vlanId: 10, vlans: [{id: 20, name: storage}]}
            - {name: eth0, mac: *boot, ip: "2001:db8::7", lldp: {portID: Ethernet7, switchID: "02:00:5e:00:53:ff", switchSystemName: leaf-1}}
            - {name: eth1, mac: "02:00:5e:00:53:02", ip: null, pxe: null, speedGbps: null, model: "0x15b3", vlanId: null, lldp: null}
            - {name: tun0, ip: 192.0.2.9}
          storage:
            - {name: /dev/sda, type: HDD, rotational: true, sizeBytes: 4398046511104, hctl: "0:0:1:0", model: Big, vendor: Acme, serialNumber: D-1, wwn: "0x50", wwnVendorExtension: "0x01", wwnWithExtension: "0x5001"}
            - {name: /dev/sdb, alternateNames: [/dev/sdb], type: SSD, wwn: null}
            - {name: /dev/disk/by-path/pci-0, alternateNames: [/dev/nvme0n1, /dev/disk/by-path/pci-0], type: NVME}
  - expect: {kind: HardwareData, name: worker-0, has: {spec: {hardware: *hardware}}}
  - expect: {host: worker-0, status: {hardware: {nics: [{name: tun0, mac: null}]}}, pyrite_only: true}
  - settle: {}
  - expect: {host: worker-0, has: {spec: {architecture: aarch64}}}
  - expect: {node: worker-0, has: {properties: {cpu_arch: aarch64}}}
