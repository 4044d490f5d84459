name: restart-forgets-no-occupant
description: A new operator decides nothing on a server before it has heard of the other nodes.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - host: {name: twin, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: w, spec: {bmc: {address: "redfsh://typo.test"}}}
  - settle: {}
  - crash: operator
  - settle: {}
  - crash: operator
  - settle: {}
  - expect: {node: twin, gone: true}
