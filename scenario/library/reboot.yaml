name: reboot
description: A reboot annotation powers the server off, softly unless it says otherwise, is removed, and the server comes back.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - expect: {server: worker-0, counters: {power_ons: 2, power_offs: 1}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {server: worker-0, power: "on", counters: {power_ons: 3, power_offs: 2}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}
  - expect: {node: worker-0, target: soft power off, count: 1, at_most: 1}
  - expect: {node: worker-0, target: power off, at_most: 0}

  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {server: worker-0, power: "on", booted_from: disk, counters: {power_ons: 4, power_offs: 3}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}
  - expect: {node: worker-0, target: soft power off, at_most: 1}
  - expect: {node: worker-0, target: power off, count: 1, at_most: 1}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}
