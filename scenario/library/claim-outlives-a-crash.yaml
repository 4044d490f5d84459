name: claim-outlives-a-crash
description: A claim that is still on its way when its Machine is deleted does not land.
steps:
  - host: {name: worker-0}
  - settle: {}
  - trap: {request: edit-host, then: crash-in-flight, by: 20s}
  - apply: {kind: Machine, metadata: {name: brief}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {trapped: true}
  - delete: {kind: Machine, name: brief}
  - wait: {kind: Machine, name: brief, gone: true}
  - advance: 1m
  - expect: {host: worker-0, has: {spec: {consumerRef: null, image: null}}}
  - expect: {server: worker-0, counters: {deploys: 0}}
