name: delete-during-forced-detach
description: A host that is deleted while its forced detach is under way goes within seconds.
ironic: {timing: realistic}
steps:
  - rule: {when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {node: worker-0, target: abort}
  - delete: {host: worker-0}
  - advance: 30s
  - expect: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, abort]}
  - expect: {server: worker-0, counters: {wipes: 1}}
