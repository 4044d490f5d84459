name: adoption-keeps-the-iso-that-only-the-status-names
description: The host has become external, and its spec has lost the image.
steps:
  - host: {name: w, virtual_media: true, spec: {image: {url: "http://images.test/live.iso", format: live-iso}}}
  - settle: {}
  - patch: {host: w, spec: {externallyProvisioned: true, image: null}}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - expect: {server: w, has: {iso: "http://images.test/live.iso"}}
