name: duplicate-mac-after-a-lost-database
description: A second host for one server stays refused when Ironic loses the first one's node.
steps:
  - host: {name: w, image: true, spec: {bootMACAddress: "02:00:00:00:00:77", bmc: {address: "redfish://same.test/redfish/v1/Systems/1"}}}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - host: {name: a, image: true, spec: {bootMACAddress: "02:00:00:00:00:77", bmc: {address: "redfish://same.test/redfish/v1/Systems/1"}}}
  - wait: {host: a, status: {errorType: registration error}}
  - never: {node: a, target: provide}
  - restart: {database: lose}
  - advance: 10m
