name: bad-inspection-mode-does-not-skip-the-erase
description: The deleted host needs a new node, and has a field that only inspection would mind.
steps:
  - host: {name: w, image: true, spec: {bmc: {address: "ipmi://10.0.0.1"}}}
  - settle: {}
  - patch: {host: w, spec: {inspectionMode: fast}}
  - settle: {}
  - restart: {database: lose}
  - delete: {host: w}
  - advance: 3h
  - expect: {server: w, image: false}
