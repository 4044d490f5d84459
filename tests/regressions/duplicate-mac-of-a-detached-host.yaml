name: duplicate-mac-of-a-detached-host
description: A second host for one server stays refused while the first is detached.
steps:
  - host: {name: w, image: true, spec: {bootMACAddress: "02:00:00:00:00:77", bmc: {address: "redfish://same.test/redfish/v1/Systems/1"}}}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - host: {name: a, image: true, spec: {bootMACAddress: "02:00:00:00:00:77", bmc: {address: "redfish://same.test/redfish/v1/Systems/1"}}}
  - wait: {host: a, status: {errorType: registration error}}
  - never: {node: a, target: provide}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ''}}
  - advance: 10m
