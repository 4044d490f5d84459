name: power-reading-is-not-awaited-for-ever
description: A server that may be owed servicing waits for Ironic to read its power, and comes on if Ironic never does.
ironic: {durations: {power_sync: 24h}}
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot}}
  - host: {name: worker-0, image: true}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io/hold: ""}}
  - wait: {host: worker-0, status: {poweredOn: false}}
  - rule: {when: {state: adopting}, then: {fail: injected failure}, times: 1}
  - restart: {database: lose, down_for: 0s}
  - wait: {node: worker-0, state: adopt failed}
  - annotate: {host: worker-0, with: {reboot.metal3.io/hold: null}}
  - wait: {node: worker-0, state: active}
  - advance: 4m
  - expect: {server: worker-0, power: "off"}
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*read the server's power state*"}]}}
  - advance: 2m
  - expect: {server: worker-0, power: "on"}
