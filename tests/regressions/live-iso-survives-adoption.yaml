name: live-iso-survives-adoption
description: A new node leaves the live ISO in the drive, and the next image is written as usual.
steps:
  - host: {name: w, virtual_media: true, spec: {image: {url: "http://images.test/live.iso", format: live-iso}}}
  - settle: {}
  - never: {host: w, status: {operationalStatus: error}}
  - restart: {database: lose}
  - settle: {}
  - expect: {node: w, state: active}
  - expect: {server: w, has: {iso: "http://images.test/live.iso"}}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256", format: null}}}
  - wait: {server: w, image: "http://images.test/os-1.qcow2"}
