name: reboot-without-soft-power
description: A BMC that refuses a soft power-off gets a hard one. A busy node is asked softly again.
steps:
  - host: {name: worker-0, image: true, server: {bmc: {soft_power: false}}}
  - host: {name: busy, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {host: busy, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {server: worker-0, power: "on", counters: {power_ons: 3, power_offs: 2}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}
  - expect: {node: worker-0, target: soft power off, count: 1, at_most: 1}
  - expect: {node: worker-0, target: power off, count: 1, at_most: 1}

  - rule: {when: {node: busy, target: soft power off}, then: {status: 409}, times: 1}
  - never: {node: busy, target: power off}
  - never: {host: busy, status: {operationalStatus: error}}
  - annotate: {host: busy, with: {reboot.metal3.io: ""}}
  - wait: {server: busy, power: "on", counters: {power_ons: 3, power_offs: 2}}
  - expect: {node: busy, target: soft power off, count: 2, at_most: 2}
