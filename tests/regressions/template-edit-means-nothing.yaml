name: template-edit-means-nothing
description: >-
  An edit that changes nothing in any Machine must not start a rollout.
ironic: {timing: realistic}
steps:
  - host: {name: a, labels: {pool: w}}
  - host: {name: b, labels: {pool: w}}
  - host: {name: c, labels: {pool: w}}
  - host: {name: d, labels: {pool: w}}
  - settle: {}
  - apply: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 3,  template: { spec: {hostSelector: {matchLabels: {pool: w}}, image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}}
  - settle: {}
  - apply: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 3, template: {metadata: {labels: {}}, spec: {hostSelector: {matchLabels: {pool: w}}, image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}}
  - advance: 2h
  - expect: {server: a, image: true, counters: {wipes: 1}}
  - expect: {server: b, image: true, counters: {wipes: 1}}
  - expect: {server: c, image: true, counters: {wipes: 1}}
