name: disc-waits-for-a-power-reading
description: A reboot inserts the DataImage, although a failed adoption has made Ironic forget that the server is off.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: "http://images.test/data-1.iso"}}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - trap: {request: media, then: crash-before}
  - settle: {until: {trapped: true}}
  - rule: {when: {state: adopting}, then: {fail: injected failure}, times: 1}
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - expect: {kept: P7}
