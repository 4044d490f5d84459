name: late-undeploy-spares-a-live-iso
description: A live ISO deploys faster than a crashed operator's `deleted` may travel, so it gets a new node.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true, spec: {automatedCleaningMode: disabled}}
  - settle: {}
  - patch: {host: worker-0, spec: {image: {checksum: null, format: live-iso, url: "http://images.test/live.iso"}}}
  - trap: {request: deleted, by: 25s, then: crash-in-flight}
  - settle: {}
  - expect: {kept: P7}
