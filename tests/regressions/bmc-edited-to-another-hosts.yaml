name: bmc-edited-to-another-hosts
description: An older host is pointed at the server of a younger one, which keeps it through a lost database.
steps:
  - host: {name: old, spec: {online: false}}
  - advance: 1m
  - host: {name: w, image: true, spec: {bmc: {address: "redfish://rack.test/redfish/v1/Systems/0"}}}
  - settle: {}
  - never: {host: w, status: {operationalStatus: error}}
  - patch: {host: old, spec: {bmc: {address: "redfish-virtualmedia://RACK.test:443/redfish/v1/Systems/0/"}}}
  - wait: {host: old, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: SharedBMC}, {type: Ready, status: "False"}]}}
  - restart: {database: lose}
  - annotate: {host: old, with: {pyrite.dev/resolve: erase}}
  - advance: 1h
  - expect: {host: old, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: SharedBMC}, {type: Ready, status: "False"}]}}
  - expect: {server: w, power: "on", image: true, counters: {wipes: 1, power_offs: 1}}
