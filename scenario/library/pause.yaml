name: pause
description: Nothing is done for a paused host, not even its deletion or its firmware, until the annotation goes.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {settings: {LogicalProc: Enabled}}}}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  # Hosts and their firmware settings have separate watches, and the pause must arrive first.
  - settle: {}
  - patch: {host: worker-0, spec: {online: false}}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: Disabled}}}
  - delete: {host: worker-0}
  - mark: {}
  - advance: 1h
  - expect: {node: worker-0, path: "*", at_most: 0}
  - expect: {host: worker-0, unchanged: true, status: {provisioning: {state: provisioned}, poweredOn: true}}
  - expect: {kind: HostFirmwareSettings, name: worker-0, unchanged: true}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: null}}
  - advance: 1s
  - expect: {node: worker-0, target: deleted}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2}}
