name: typo-does-not-give-a-server-away
description: The owner's spec no longer names its server, but its node still does.
steps:
  - host: {name: a, image: true, spec: {bmc: {address: "redfish://rack.test/redfish/v1/Systems/0"}}}
  - settle: {}
  - host: {name: b, image: true, spec: {bmc: {address: "redfish://rack.test/redfish/v1/Systems/0"}}}
  - settle: {}
  - patch: {host: a, spec: {bmc: {address: "redfsh://rack.test/redfish/v1/Systems/0"}}}
  - advance: 2h
  - expect: {server: b, counters: {wipes: 1}}
  - expect: {host: b, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
