name: server-is-known-by-another-spelling
description: A host that names its server more exactly is not in doubt when its node is lost.
steps:
  - host: {name: a, image: true, spec: {bmc: {address: "ipmi://rack.test"}}}
  - settle: {}
  - patch: {host: a, spec: {bmc: {address: "redfish://rack.test/redfish/v1/Systems/1"}}}
  - advance: 10m
  - restart: {database: lose}
  - advance: 3h
  - expect: {host: a, status: {operationalStatus: OK}}
