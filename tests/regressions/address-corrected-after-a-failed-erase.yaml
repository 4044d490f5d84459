name: address-corrected-after-a-failed-erase
description: A deleted host whose cleaning has failed goes on with a corrected BMC address.
steps:
  - host: {name: a, image: true}
  - settle: {}
  - rule: {when: {state: clean wait}, then: {fail: injected}, times: 1}
  - delete: {host: a}
  - wait: {node: a, state: clean failed}
  - wait: {host: a, status: {operationalStatus: error}}
  - patch: {host: a, spec: {bmc: {address: "redfish://new-ip.test/redfish/v1/Systems/0"}}}
  - advance: 3h
  - expect: {host: a, gone: true}
