name: name-reused-erases-the-new-server
description: Told to erase, a host erases its own server, and not that of the node which had its name.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w, image: true, spec: {bootMACAddress: "02:00:00:00:09:09", bmc: {address: "redfish://new.test/redfish/v1/Systems/1"}}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: OtherServer}, {type: Ready, status: "False"}]}}
  - mark: {}
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - expect: {server: w, image: true, counters: {deploys: 1}}
  - expect: {method: PUT, target: deleted, at_most: 0}
