# The two machines of baremetal-operator's end-to-end suite, with an agent that boots in 15 seconds

# The suite polls for passing states, some only every two seconds.
durations:
  conductor: 1s
  verify: 2s
  power: 2s
  agent_boot: 15s
  inspect: 5s
  write_image: 10s
  erase_devices_metadata: 5s
  bios.apply_configuration: 5s
  # The Go operator reads firmware versions back once a minute, and until then would flash again.
  firmware.update: 70s
# The suite flashes one file name again and again, and expects a new version each time.
increment_firmware: true
servers:
  - id: bmo-e2e-0
    bmc: {address: "redfish+http://192.168.222.1:8000/redfish/v1/Systems/bmo-e2e-0"}
    nics: [{mac: "00:60:2f:31:81:01", ipv4: 192.168.222.122}]
    cpus: 2
    memory_mb: 4096
    disks: &disks
      - {name: /dev/vda, size_gb: 20}
      - {name: /dev/vdb, size_gb: 20}
    # Those of sushy-tools.
    firmware: &firmware {bios: 1.0.0}
    bios: &bios
      BootMode: Uefi
      EmbeddedSata: Raid
      L2Cache: 10x256 KB
      NicBoot1: NetworkBoot
      NumCores: "10"
      ProcTurboMode: Enabled
      QuietBoot: "true"
      SecureBootStatus: Enabled
      SerialNumber: QPX12345
      SysPassword: ""
  - id: bmo-e2e-1
    bmc: {address: "redfish+http://192.168.222.1:8000/redfish/v1/Systems/bmo-e2e-1"}
    nics: [{mac: "00:60:2f:31:81:02", ipv4: 192.168.222.123}]
    cpus: 2
    memory_mb: 4096
    disks: *disks
    firmware: *firmware
    bios: *bios
