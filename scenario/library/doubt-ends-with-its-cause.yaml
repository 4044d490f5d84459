name: doubt-ends-with-its-cause
description: Someone undeploys the node by hand, or corrects the BMC address, and the host goes on with no annotation.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w, spec: {bootMACAddress: "02:00:00:00:00:00"}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ForeignNode}, {type: Ready, status: "False"}]}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {host: w, status: {operationalStatus: OK, provisioning: {state: available}}}
  - never: {host: w, status: {conditions: [{type: InDoubt}]}}

  # The end of a doubt does not cost a running server its image for one that cannot be deployed.
  - host: {name: typo, image: true, spec: {bmc: &bmc {address: "redfish://right.test/redfish/v1/Systems/1"}}}
  - wait: {host: typo, state: provisioned}
  - patch: {host: typo, spec: {bmc: {address: "redfish://wrong.test/redfish/v1/Systems/1"}}}
  - wait: {host: typo, status: {conditions: [{type: InDoubt, reason: OtherServer}]}}
  - patch: {host: typo, spec: {bmc: *bmc, image: {url: http://images.test/os-2.qcow2}, userData: {name: missing}}}
  - wait: {host: typo, state: provisioned, status: {errorType: provisioning error}}
  - expect: {server: typo, image: http://images.test/os-1.qcow2}
