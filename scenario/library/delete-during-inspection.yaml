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
