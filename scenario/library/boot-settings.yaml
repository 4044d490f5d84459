name: boot-settings
description: A host's boot mode, architecture, kind of inspection and agent reach its node, and a wrong boot mode can be corrected.
operator: {agent_images: true}
ironic: {default_agent_image: false, max_version: "1.95"}
steps:
  - host: {name: plain, image: true}
  - host: {name: secure, image: true, virtual_media: true, spec: {bootMode: UEFISecureBoot, bmc: {disableCertificateVerification: true}}}
  - host: {name: legacy, image: true, spec: {bootMode: legacy}}
  - host: {name: fast, spec: {inspectionMode: fast, architecture: aarch64}, server: {cpu_arch: aarch64}}
  - host: {name: always-on, spec: {disablePowerOff: true}}
  - never: {node: fast, state: inspect wait}
  - wait: {node: fast, has: {properties: {cpu_arch: aarch64}}}
  - expect: {node: fast, target: inspect, at_most: 0}
  - settle: {}
  - expect:
      node: plain
      state: active
      has:
        inspect_interface: agent
        properties: {capabilities: "boot_mode:uefi"}
        instance_info: {capabilities: {secure_boot: null}}
        driver_info: {redfish_verify_ca: null, deploy_kernel: http://images.test/agent.kernel, deploy_ramdisk: http://images.test/agent.initramfs, deploy_iso: null}
  - expect:
      node: secure
      state: active
      has:
        properties: {capabilities: "boot_mode:uefi,secure_boot:true"}
        instance_info: {capabilities: {secure_boot: "true"}}
        driver_info: {redfish_verify_ca: false, deploy_iso: http://images.test/agent.iso}
  - expect: {node: legacy, state: active, has: {properties: {capabilities: "boot_mode:bios"}}}
  - expect: {node: fast, has: {inspect_interface: redfish}}
  - expect: {host: fast, state: available, status: {hardware: {cpu: {arch: aarch64, clockMegahertz: 2400}}}}
  - expect: {host: always-on, state: available, status: {operationalStatus: OK}}
  - expect: {node: always-on, has: {disable_power_off: true}}
  - expect: {kind: PreprovisioningImage, at_most: 0}

  # A running image was installed for the mode that it has.
  - patch: {host: legacy, spec: {bootMode: UEFI}}
  - never: {node: legacy, has: {properties: {capabilities: "*uefi*"}}}
  - rule: {name: no-agent, when: {node: old, state: inspect wait}, then: {fail: timeout}}
  - host: {name: old}
  - wait: {host: old, status: {errorType: inspection error}}
  - patch: {host: old, spec: {bootMode: legacy}}
  - unrule: no-agent
  - wait: {node: old, state: inspecting, has: {properties: {capabilities: "boot_mode:bios"}}}
  - wait: {host: old, state: available, status: {provisioning: {bootMode: legacy}}}

  # A node names its agent even while the agent's network data is missing.
  - host: {name: unwired, spec: {preprovisioningNetworkDataName: absent}}
  - wait: {node: unwired, has: {driver_info: {deploy_kernel: http://images.test/agent.kernel}}, pyrite_only: true}
  - delete: {host: unwired}
