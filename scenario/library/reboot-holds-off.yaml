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
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*removal of reboot.metal3.io/first*"}]}, pyrite_only: true}

  - annotate: {host: worker-0, with: {reboot.metal3.io/first: null}}
  - wait: {host: worker-0, status: {poweredOn: true}}
  - expect: {server: worker-0, power: "on", booted_from: disk, counters: {power_ons: 3, power_offs: 2}}
  - settle: {}
  - never: {host: worker-0, status: {conditions: [{type: Progressing, message: "*removal*"}]}}

  # A server that is meant to be off stays off.
  - patch: {host: worker-0, spec: {online: false}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: false}}}
  - expect: {server: worker-0, power: "off", counters: {power_ons: 3}}
