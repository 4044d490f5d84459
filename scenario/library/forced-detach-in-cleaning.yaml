name: forced-detach-in-cleaning
description: A forced detach aborts a cleaning, and the host is available only after it has been cleaned anew.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {name: hold, when: {node: worker-0, state: clean wait}, then: {pause: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {node: worker-0, state: clean wait}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {host: worker-0, status: {provisioning: {state: deprovisioning}}}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted, abort]}
  - expect: {server: worker-0, power: "off", image: true, counters: {wipes: 1}}
  - expect: {host: worker-0, status: {conditions: [{type: Interrupted, reason: CleaningAborted, message: "*cleaning*left off*half changed*"}]}, pyrite_only: true}

  - unrule: hold
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, deleted, abort, manage, provide]}
  - expect: {server: worker-0, image: false, counters: {wipes: 2}}
