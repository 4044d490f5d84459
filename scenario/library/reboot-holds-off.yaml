name: reboot-holds-off
description: Reboot annotations with keys keep the server off until the last one goes, and any hard one wins.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io/first: "", reboot.metal3.io/second: '{"mode":"hard"}', reboot.metal3.io: ""}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: false}}}
  - expect: {node: worker-0, target: soft power off, at_most: 0}
  - annotate: {host: worker-0, with: {reboot.metal3.io/second: null}}
  - advance: 1h
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io/first: "*"}}, status: {poweredOn: false, operationalStatus: OK}}}
  - expect: {server: worker-0, power: "off", counters: {power_offs: 2}}

  - annotate: {host: worker-0, with: {reboot.metal3.io/first: null}}
  - wait: {host: worker-0, status: {poweredOn: true}}
  - expect: {server: worker-0, power: "on", booted_from: disk, counters: {power_ons: 3, power_offs: 2}}
