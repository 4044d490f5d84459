# Ten nodes in seven states, one of them frozen in mid-deployment
servers:
  - id: rack-1
    bmc: {address: "redfish://rack-1.test/redfish/v1/Systems/1", username: admin, password: password}
    cpus: 64
    memory_mb: 524288
    disks:
      - {name: /dev/nvme0n1, size_gb: 960}
      - {name: /dev/sda, size_gb: 8000, rotational: true}
    nics:
      - {mac: "02:00:00:00:01:01", ipv4: 192.0.2.11}
      - {mac: "02:00:00:00:01:02"}
fleet:
  - {name: new, state: enroll}
  - {name: storage, server: rack-1, state: manageable, inspected: true}
  - {name: spare, count: 3, inspected: true, image: "http://images.test/os.qcow2"}
  - {name: worker, count: 2, state: active, fields: {resource_class: worker}}
  - {name: frozen, state: wait call-back}
  - {name: broken, state: deploy failed, error: disk full}
  - {name: dirty, state: clean failed, maintenance: waiting for a new disk}
