name: two-hosts-swap-addresses
description: Two available hosts swap their BMC addresses, and neither waits for the other.
steps:
  - host: {name: a}
  - host: {name: b}
  - settle: {}
  - patch: {host: a, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/1"}}}
  - patch: {host: b, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - advance: 3h
  - expect: {host: a, status: {operationalStatus: OK}}
  - expect: {host: b, status: {operationalStatus: OK}}
