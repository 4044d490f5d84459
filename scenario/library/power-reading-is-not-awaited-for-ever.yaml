name: power-reading-is-not-awaited-for-ever
description: A server that may be owed servicing waits for Ironic to read its power, and comes on if Ironic never does.
ironic: {durations: {power_sync: 24h}}
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: running}, spec: {firmwareSettings: onReboot}}
  - host: {name: worker-0, image: true}
  - host: {name: running, image: true}
  - host: {name: plain, image: true}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io/hold: ""}}
  - annotate: {host: plain, with: {reboot.metal3.io/hold: ""}}
  - settle: {}
  - never: {host: running, status: {conditions: [{type: Progressing, message: "*read*power state*"}]}}
  - never: {host: plain, status: {conditions: [{type: Progressing, message: "*read*power state*"}]}}
  # A failed adoption makes Ironic forget the power state.
  - rule: {when: {state: adopting}, then: {fail: no boot device}, times: 3}
  - restart: {database: lose}
  - wait: {node: worker-0, state: adopt failed}
  - annotate: {host: worker-0, with: {reboot.metal3.io/hold: null}}
  - annotate: {host: plain, with: {reboot.metal3.io/hold: null}}
  - wait: {node: worker-0, state: active}
  - advance: 4m
  - expect: {server: plain, power: "on"}
  - expect: {server: worker-0, power: "off"}
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*read*power state*"}]}, pyrite_only: true}
  - patch: {host: worker-0, metadata: {labels: {rack: one}}}
  - advance: 2m
  - expect: {server: worker-0, power: "on"}
