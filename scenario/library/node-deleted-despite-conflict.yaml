name: node-deleted-despite-conflict
description: Ironic deletes a node but answers 409, and the host goes all the same.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - rule: {name: lie, when: {node: worker-0, method: DELETE}, then: {status: 409, applied: true}, times: 1}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {rule: lie}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect]}
