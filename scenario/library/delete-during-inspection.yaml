name: delete-during-inspection
description: A deletion aborts an inspection that would never end, and powers the server off.
steps:
  - rule: {name: hold, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - host: {name: worker-0}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - never: {host: worker-0, status: {conditions: [{type: Interrupted}]}}
  - wait: {node: worker-0, state: inspect wait}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, abort, manage]}
  - expect: {server: worker-0, power: "off", counters: {wipes: 0}}

  # Somebody's maintenance on a node whose inspection has failed does not hold the deletion up.
  - rule: {when: {node: failed, state: inspect wait}, then: {fail: timeout}}
  - host: {name: failed}
  - wait: {host: failed, status: {errorType: inspection error}}
  - request: {method: PUT, path: /v1/nodes/default~failed/maintenance, body: {reason: a loose cable}}
  - delete: {host: failed}
  - wait: {host: failed, gone: true, pyrite_only: true}
  - expect: {server: failed, power: "off", pyrite_only: true}
