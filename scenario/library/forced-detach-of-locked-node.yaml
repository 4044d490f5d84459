name: forced-detach-of-locked-node
description: A forced detach cannot abort a locked node, so it waits for the next wait state.
steps:
  - rule: {name: hold, when: {node: worker-0, state: deploying}, then: {pause: true}}
  - rule: {when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: deploying}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - advance: 10m
  - expect: {host: worker-0, status: {operationalStatus: OK}}
  - expect: {node: worker-0, state: deploying, verbs: [manage, inspect, provide, active]}

  - unrule: hold
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, abort]}
  - expect: {server: worker-0, counters: {wipes: 1}}
