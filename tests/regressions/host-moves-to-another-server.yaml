name: host-moves-to-another-server
description: A host may be detached, pointed at another server and attached.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ''}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - patch: {host: w, spec: {bmc: {address: "redfish://new.test/redfish/v1/Systems/1"}}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {node: w, state: active}
