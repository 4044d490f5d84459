name: force-delete
description: The annotation `pyrite.dev/force-delete` lets a host with a dead BMC go at once, and leaves no node behind.
steps:
  - host: {name: worker-0, image: true}
  - host: {name: stuck, image: true}
  - rule: {when: {node: stuck, state: wait call-back}, then: {pause: true}}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts}, spec: {hostName: worker-0, destination: https://events.test/alerts}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {node: stuck, state: wait call-back}
  - annotate: {host: worker-0, with: {pyrite.dev/force-delete: ""}}
  - server: {host: worker-0, with: {bmc: {reachable: false}}}
  - advance: 1h
  - expect: {node: worker-0, state: active, has: {fault: power failure}}
  - expect: {kind: Event, has: {reason: IronicUnreachable}, at_most: 0, pyrite_only: true}

  - delete: {host: worker-0}
  - annotate: {host: stuck, with: {pyrite.dev/force-delete: "true"}}
  - delete: {host: stuck}
  - advance: 10s
  - expect: {kind: BareMetalHost, at_most: 0}
  - expect: {kind: Secret, at_most: 0}
  - expect: {kind: Event, has: {reason: CleanupAbandoned, message: "*keep its data*"}, count: 2, at_most: 2, pyrite_only: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1}}
  - expect: {node: stuck, gone: true, verbs: [manage, inspect, provide, active]}
