description: RAID that the declared disks cannot hold is a cause for an error that stays.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, server: {bmc: {}, disks: [{name: "/dev/sda", rotational: false, serial: first, size_gb: 240}, {name: "/dev/sdb", model: Deep Store, rotational: true, serial: second, size_gb: 4000}, {name: "/dev/nvme0n1", rotational: false, serial: third, size_gb: 120, wwn: "0x5003"}]}, image: true}
  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "1", sizeGibibytes: 100}, {level: "0"}]}}}
  - expect: {kept: P7}
