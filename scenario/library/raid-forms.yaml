name: raid-forms
description: Each field of a RAID volume reaches the server, and a layout that cannot work is refused before any disk is touched.
steps:
  - host:
      name: hardware
      spec:
        raid:
          hardwareRAIDVolumes:
            - {name: system, level: "1", controller: RAID.2, physicalDisks: [Disk.0, Disk.1], rotational: false, sizeGibibytes: 1}
            - {name: data, level: "5", numberOfPhysicalDisks: 3, rotational: true, sizeGibibytes: 0}
            - {level: "0"}
            - {level: "6"}
  - host:
      name: software
      spec: {raid: {softwareRAIDVolumes: [{level: "1", rootVolume: true, sizeGibibytes: 100, physicalDisks: [{deviceName: /dev/sda}, {minSizeGigabytes: 200}]}, {level: "0"}]}}
  - host: {name: both-empty, server: {raid: [{raid_level: "1", size_gb: 100, volume_name: data}]}, spec: {raid: {hardwareRAIDVolumes: [], softwareRAIDVolumes: []}}}
  - host: {name: no-controller, spec: {bmc: {address: "ipmi://ipmi.test"}, raid: {hardwareRAIDVolumes: []}}}
  - host: {name: striped, image: true, spec: {raid: {softwareRAIDVolumes: [{level: "0"}]}}}
  - host: {name: same-name, image: true, spec: {raid: {hardwareRAIDVolumes: [{name: data, level: "1"}, {name: data, level: "0"}]}}}
  - host: {name: loose-disks, image: true, spec: {raid: {hardwareRAIDVolumes: [{level: "1", physicalDisks: [Disk.0, Disk.1]}]}}}
  - advance: 1m
  - expect:
      server: hardware
      counters: {wipes: 0}
      has:
        raid:
          - {volume_name: system, raid_level: "1", controller: RAID.2, physical_disks: [Disk.0, Disk.1], disk_type: ssd, size_gb: 1}
          - {volume_name: data, raid_level: "5", number_of_physical_disks: 3, disk_type: hdd, size_gb: MAX}
          - {raid_level: "0", volume_name: null, controller: null, physical_disks: null, disk_type: null}
  - expect:
      server: software
      counters: {wipes: 1}
      has:
        raid:
          - {raid_level: "1", controller: software, is_root_volume: true, size_gb: 100, physical_disks: [{name: s== /dev/sda}, {size: ">= 200"}]}
          - {raid_level: "0", controller: software, size_gb: MAX}
  - expect: {server: both-empty, has: {raid: [{volume_name: data}]}}
  - expect: {host: no-controller, state: available}
  - expect: {kind: BareMetalHost, has: {metadata: {name: no-controller}, status: {provisioning: {raid: null}}}, at_most: 0, pyrite_only: true}
  - expect: {node: no-controller, verbs: [manage, inspect]}

  - expect: {host: striped, status: {errorType: preparation error, errorMessage: "*level*"}}
  - expect: {host: same-name, status: {errorType: preparation error, errorMessage: "*[1].name*"}, pyrite_only: true}
  - expect: {host: loose-disks, status: {errorType: preparation error, errorMessage: "*controller*"}, pyrite_only: true}
  - expect: {target: clean, count: 2, at_most: 2}
  - patch: {host: striped, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - patch: {host: same-name, spec: {raid: null}}
  - patch: {host: loose-disks, spec: {raid: null}}
  - wait: {host: striped, state: provisioned}
