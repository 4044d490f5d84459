name: forced-detach-in-inspection
description: A forced detach aborts an inspection, which starts again when the host is attached.
steps:
  - rule: {name: hold, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - host: {name: worker-0}
  - wait: {node: worker-0, state: inspect wait}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {host: worker-0, status: {provisioning: {state: inspecting}, hardware: null}}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, abort]}
  - expect: {server: worker-0, power: "on", counters: {wipes: 0, power_offs: 0}}
  - expect: {host: worker-0, status: {conditions: [{type: Interrupted, reason: InspectionAborted, message: "*inspection*left on*agent*untouched*"}]}, pyrite_only: true}

  - unrule: hold
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {node: worker-0, verbs: [manage, inspect, abort, manage, inspect]}
