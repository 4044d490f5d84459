name: restored-to-another-deployment
description: A restored status that describes another deployment than the node has erases nothing until a person answers.
steps:
  - host: {name: w, image: true}
  - settle: {}

  # The backup has the last image in its status and the present one in its spec, which reads as a change that is due.
  - patch: {host: w, status: {provisioning: {image: {url: http://images.test/os-0.qcow2}}}}
  - wait: &held {host: w, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: OtherDeployment}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, status: {operationalStatus: OK, provisioning: {state: provisioned, image: {url: http://images.test/os-1.qcow2}}}}
  - expect: {node: w, verbs: [manage, inspect, provide, active]}

  # This one was taken while an earlier deployment of the very same image was being taken off.
  - restart: {database: lose}
  - settle: {}
  - patch: {host: w, status: {provisioning: {state: deprovisioning}, operationHistory: {provision: {start: "2029-01-01T00:00:00Z"}}}}
  - wait: *held
  - expect: {server: w, counters: {wipes: 1}}
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - wait: {server: w, counters: {wipes: 2, deploys: 2}}
  - settle: {}

  # And this one while another image was being deployed.
  - patch: {host: w, status: {provisioning: {state: provisioning, image: null}, lastAttemptedImage: {url: http://images.test/os-0.qcow2}}}
  - wait: *held
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}

  # The node has no mark now, as if it had only been adopted.
  - request: {method: PATCH, path: /v1/nodes/default~w, body: [{op: remove, path: /instance_uuid}]}
  - patch: {host: w, status: {provisioning: {state: provisioning, image: null}}}
  - wait: *held
  - expect: {server: w, image: true, counters: {wipes: 2, deploys: 2}}
