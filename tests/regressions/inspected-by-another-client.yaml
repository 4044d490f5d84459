name: inspected-by-another-client
description: "No breach: another client's inspection does not bring a host's hardware details up to date."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0", credentialsName: worker-0-bmc}}}
  - settle: {}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: inspect}, may_fail: true}
  - expect: {kept: P15}
