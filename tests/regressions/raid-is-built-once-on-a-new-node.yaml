name: raid-is-built-once-on-a-new-node
description: A node that is lost in mid-cleaning gets its RAID from one more cleaning.
seed: 344878
ironic: {timing: instant}
steps:
  - host: {name: worker-0, image: true}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1", sizeGibibytes: 100}, {level: "0"}]}}}
  - settle: {until: {node: worker-0, state: clean wait}}
  - rule: {when: {state: adopting}, then: {fail: injected failure}, times: 1}
  - restart: {database: lose, down_for: 0s}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1", sizeGibibytes: 100}, {level: "0"}]}}}
  - trap: {request: store-status, by: 15ms, skip: 3, then: delay}
  - trap: {request: clean, then: unavailable}
  - settle: {until: {trapped: true}}
  - settle: {}
  - expect: {host: worker-0, state: provisioned}
