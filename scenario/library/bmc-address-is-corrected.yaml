name: bmc-address-is-corrected
description: A mistyped BMC address can be put right while the host registers, even if that takes another driver.
steps:
  - host: {name: worker-0, image: true, spec: {bmc: {address: "ipmi://typo.test"}}, server: {bmc: {reachable: false}}}
  - wait: {host: worker-0, status: {errorType: registration error}}
  - patch: {host: worker-0, spec: {bmc: {address: redfish-virtualmedia://right.test/redfish/v1/Systems/1}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - expect: {node: worker-0, has: {driver: redfish, boot_interface: redfish-virtual-media}}

  # The node of a server that runs an image is worth more than the edit.
  - mark: {}
  - patch: {host: worker-0, spec: {bmc: {address: "ipmi://right.test"}}}
  - wait: {host: worker-0, status: {operationalStatus: error, errorMessage: "*driver*detach*"}, pyrite_only: true}
  - expect: {method: DELETE, at_most: 0}
  - patch: {host: worker-0, spec: {bmc: {address: redfish-virtualmedia://right.test/redfish/v1/Systems/1}}}
  - wait: {host: worker-0, status: {operationalStatus: OK}}

  # So is one that has reached its BMC.
  - host: {name: spare, spec: {bmc: {address: "ipmi://spare.test"}}}
  - wait: {host: spare, state: available}
  - patch: {host: spare, spec: {bmc: {address: "redfish://spare.test"}}}
  - wait: {host: spare, status: {operationalStatus: error, errorMessage: "*driver*detach*"}, pyrite_only: true}
  - expect: {method: DELETE, at_most: 0}
  - patch: {host: spare, spec: {bmc: {address: "ipmi://spare.test"}}}
