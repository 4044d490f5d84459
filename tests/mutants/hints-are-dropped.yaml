steps:
  - host: {name: w, image: true, spec: {rootDeviceHints: {deviceName: /dev/sdb}}, server: {disks: [{name: /dev/sda, size_gb: 100}, {name: /dev/sdb, size_gb: 100}]}}
  - wait: {host: w, state: provisioned}
  - expect: {kept: P14}
