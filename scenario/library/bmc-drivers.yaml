name: bmc-drivers
description: The scheme of a BMC address chooses the node's driver, its interfaces and the agent image that it boots.
operator: {agent_images: true}
steps:
  - host: {name: ipmi, spec: {bmc: {address: "ipmi://a.test", disableCertificateVerification: true}}}
  - host: {name: libvirt, spec: {bmc: {address: "libvirt://b.test:6233"}}}
  - host: {name: redfish, spec: {bmc: {address: "redfish://c.test", disableCertificateVerification: true}}}
  - host: {name: ilo, spec: {bmc: {address: "ilo5-redfish://d.test/redfish/v1/Systems/1"}}}
  - host: {name: ilo-media, spec: {bmc: {address: "ilo5-virtualmedia://e.test/redfish/v1/Systems/1"}}}
  - host: {name: http-boot, spec: {bmc: {address: "redfish-uefihttp://f.test/redfish/v1"}}}
  - host: {name: idrac, spec: {bmc: {address: "idrac-redfish://g.test/redfish/v1/Systems/System.Embedded.1"}}}
  - host: {name: idrac-media, spec: {bmc: {address: "idrac-virtualmedia://h.test/redfish/v1/Systems/System.Embedded.1"}}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 8}

  - expect: {node: ipmi, has: &ipmi {driver: ipmi, boot_interface: ipxe, raid_interface: no-raid, inspect_interface: agent}}
  - expect: {node: libvirt, has: *ipmi}
  - expect: {node: redfish, has: &redfish {driver: redfish, boot_interface: ipxe, raid_interface: redfish, firmware_interface: redfish}}
  - expect: {node: ilo, has: *redfish}
  - expect: {node: ilo-media, has: {driver: redfish, boot_interface: redfish-virtual-media}}
  - expect: {node: http-boot, has: {driver: redfish, boot_interface: redfish-https, driver_info: {redfish_system_id: /redfish/v1}}}
  - expect: {node: idrac-media, has: {driver: idrac, boot_interface: idrac-redfish-virtual-media}}
  - expect:
      node: idrac
      has:
        driver: idrac
        boot_interface: ipxe
        bios_interface: idrac-redfish
        firmware_interface: redfish
        management_interface: idrac-redfish
        power_interface: idrac-redfish
        raid_interface: idrac-redfish
        vendor_interface: idrac-redfish

  - expect: {node: ipmi, has: {driver_info: {ipmi_username: admin, ipmi_password: "?*", ipmi_verify_ca: false}}}
  - expect: {node: libvirt, has: {driver_info: {ipmi_verify_ca: null}}}
  - expect: {node: redfish, has: {driver_info: {redfish_username: admin, redfish_password: "?*", redfish_verify_ca: false, redfish_system_id: null}}}
  - expect: {node: idrac, has: {driver_info: {redfish_username: admin, redfish_verify_ca: null}}}
  - expect: {host: libvirt, status: {hardwareProfile: libvirt, provisioning: {rootDeviceHints: {deviceName: /dev/vda}}}}
  - expect: {host: ipmi, status: {hardwareProfile: unknown, provisioning: {rootDeviceHints: {deviceName: /dev/sda}}}}

  - expect:
      node: ipmi
      has: &network {driver_info: {deploy_kernel: "*/agent.kernel", deploy_ramdisk: "*/agent.initramfs", deploy_iso: null}}
  - expect: {node: idrac, has: *network}
  - expect: {node: ilo-media, has: &iso {driver_info: {deploy_iso: "*/agent.iso", deploy_kernel: null, deploy_ramdisk: null}}}
  - expect: {node: http-boot, has: *iso}
  - expect: {node: idrac-media, has: *iso}
