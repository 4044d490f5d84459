ironic: {max_version: "1.109"}
steps:
  - rule: {when: {node: w, state: wait call-back}, then: {pause: true}}
  - host: {name: w, image: true}
  - wait: {node: w, state: wait call-back}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  - expect: {kept: P2}
