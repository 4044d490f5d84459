name: cleaning-fails
description: A failed cleaning is reported and done again, and until then the host is not available.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {when: {node: worker-0, step: erase_devices_metadata}, then: {fail: disk is read-only}, times: 5}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: deprovisioning}, errorType: provisioning error}}
  - expect: {node: worker-0, state: clean failed}
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*Check the server's disks*"}]}, pyrite_only: true}
  # Only a deletion gives up.
  - wait: {host: worker-0, status: {provisioning: {state: deprovisioning}, errorCount: 5}}

  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {host: worker-0, status: {operationalStatus: OK, errorCount: 0}}
  - expect: {node: worker-0, method: DELETE, path: /v1/nodes/*/maintenance}
  - expect: {node: worker-0, state: available, verbs: [manage, inspect, provide, active, deleted, manage, provide, manage, provide, manage, provide, manage, provide, manage, provide]}
  - expect: {server: worker-0, image: false}
