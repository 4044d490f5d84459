name: edited-address-does-not-free-a-server
description: The node stays with the server that runs, so that the second host cannot take it.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - host: {name: twin, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: w, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0"}}}
  - settle: {}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: OtherServer}]}}
  - expect: {host: twin, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
