name: name-is-reused-for-another-server
description: A new host does not trust what a leftover node of its name says of another server, and so erases its own.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, state: provisioned}
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  # With its finalizer taken off by hand, the host leaves a node that calls the server clean.
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: worker-0, metadata: {finalizers: null}}
  - delete: {host: worker-0}
  - settle: {}
  - mark: {}
  - host:
      name: worker-0
      image: true
      spec: {inspectionMode: disabled, bootMACAddress: "02:00:00:00:09:09", bmc: {address: "redfish://new.test/redfish/v1/Systems/1"}}
  - wait: {host: worker-0, state: provisioned}
  - expect: {server: worker-0, image: true, counters: {wipes: 1, deploys: 1}}
  - expect: {method: POST, path: /v1/nodes, count: 1, at_most: 1, pyrite_only: true}

  # A leftover node of the same server is taken over.
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  - put_back: {host: worker-0}
  - settle: {}
  - expect: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {method: POST, path: /v1/nodes, at_most: 1}
