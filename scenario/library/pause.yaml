name: pause
description: Nothing is done for a paused host, not even its deletion, until the annotation goes.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: worker-0, spec: {online: false}}
  - delete: {host: worker-0}
  - advance: 1h
  - expect: {host: worker-0, gone: false, status: {provisioning: {state: provisioned}, poweredOn: true}}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2}}
