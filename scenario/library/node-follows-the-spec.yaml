name: node-follows-the-spec
description: A node is created with all of its host's settings, and follows each later edit.
steps:
  - host: {name: plain, spec: {architecture: x86_64}}
  - host: {name: legacy, spec: {bootMode: legacy, architecture: aarch64, automatedCleaningMode: disabled}, server: {cpu_arch: aarch64}}
  - host: {name: secure, spec: {bootMode: UEFISecureBoot, architecture: x86_64, inspectionMode: fast, disablePowerOff: true}}
  - settle: {}
  - expect: {method: PATCH, at_most: 0, pyrite_only: true}
  - expect: {node: plain, has: {properties: {capabilities: "boot_mode:uefi", cpu_arch: x86_64}, automated_clean: true, disable_power_off: false}}
  - expect: {node: legacy, has: {properties: {capabilities: "boot_mode:bios", cpu_arch: aarch64}, automated_clean: false}}
  - expect: {node: secure, has: {properties: {capabilities: "boot_mode:uefi,secure_boot:true"}, inspect_interface: redfish, disable_power_off: true}}

  - patch: {host: plain, spec: {automatedCleaningMode: disabled, inspectionMode: fast, bmc: {disableCertificateVerification: true}}}
  - patch: {host: legacy, spec: {automatedCleaningMode: metadata}}
  - patch: {host: secure, spec: {disablePowerOff: false}}
  - settle: {}
  - expect: {node: plain, has: {automated_clean: false, inspect_interface: redfish, driver_info: {redfish_verify_ca: false}}, pyrite_only: true}
  - expect: {node: legacy, has: {automated_clean: true}}
  - expect: {node: secure, has: {disable_power_off: false}}

  - patch: {host: plain, spec: {bmc: {disableCertificateVerification: false}, image: &image {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256, format: qcow2}}}
  - patch: {host: secure, spec: {image: *image}}
  - settle: {}
  - expect: {node: plain, has: {driver_info: {redfish_verify_ca: null, force_persistent_boot_device: Default}}}
  - expect: {node: plain, state: active, has: {instance_uuid: "?*", instance_info: {image_disk_format: qcow2, capabilities: {secure_boot: null}}}}
  - expect: {node: secure, state: active, has: {instance_info: {capabilities: {secure_boot: "true"}}}}
  - expect: {server: secure, has: {secure_boot: true}}
  # Every release must know this mark again. It ends as the SHA-256 of the image's URL begins.
  - expect: {node: plain, has: {instance_info: {pyrite_deployment: "2*Z/cb874ac3"}}, pyrite_only: true}

  # Ironic changes no interface of a node that runs an image.
  - patch: {host: plain, spec: {inspectionMode: agent}}
  - settle: {}
  - expect: {host: plain, status: {operationalStatus: OK}}
  - expect: {node: plain, has: {inspect_interface: redfish}, pyrite_only: true}
