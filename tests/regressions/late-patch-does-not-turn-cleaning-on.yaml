name: late-patch-does-not-turn-cleaning-on
description: A patch from an undone edit lands just before the undeploy.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true, spec: {automatedCleaningMode: disabled}}
  - settle: {}
  - rule: {name: late, when: {method: PATCH}, then: {pause: true}, times: 1}
  - patch: {host: w, spec: {automatedCleaningMode: metadata}}
  - advance: 5m
  - patch: {host: w, spec: {automatedCleaningMode: disabled}}
  - advance: 1h
  - rule: {name: d, when: {method: PUT, target: deleted}, then: {delay: 2s}}
  - delete: {host: w}
  - advance: 1s
  - unrule: late
  - advance: 2h
  - expect: {server: w, counters: {wipes: 0}}
