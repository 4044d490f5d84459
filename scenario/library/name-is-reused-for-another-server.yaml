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

  # Nor is a node trusted that another client has made available for another server.
  - request:
      method: POST
      path: /v1/nodes
      body: {name: default~worker-1, driver: redfish, driver_info: {redfish_address: "https://old.test", redfish_system_id: /redfish/v1/Systems/1}}
  - request: {method: PUT, path: /v1/nodes/default~worker-1/states/provision, body: {target: manage}}
  - settle: {}
  - request: {method: PATCH, path: /v1/nodes/default~worker-1, body: [{op: add, path: /automated_clean, value: false}]}
  - request: {method: PUT, path: /v1/nodes/default~worker-1/states/provision, body: {target: provide}}
  - settle: {}
  - host: {name: worker-1, image: true, spec: {inspectionMode: disabled}}
  - wait: {host: worker-1, state: provisioned}
  - expect: {server: worker-1, counters: {wipes: 1, deploys: 1}}
