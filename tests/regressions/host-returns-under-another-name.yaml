name: host-returns-under-another-name
description: Only the BMC address shows that the new host leads to a server in use.
steps:
  - host: {name: w, image: true, virtual_media: true, spec: {bmc: {address: "redfish-virtualmedia://rack.test/redfish/v1/Systems/0"}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: v, image: true, virtual_media: true, spec: {bootMACAddress: null, bmc: {address: "redfish-virtualmedia://rack.test/redfish/v1/Systems/0"}}}
  - advance: 2h
  - expect: {server: v, counters: {wipes: 1, deploys: 1}}
  - expect: {host: v, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
