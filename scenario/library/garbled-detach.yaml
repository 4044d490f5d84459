name: garbled-detach
description: A detach whose value is not understood still protects the server, forces nothing, and is reported.
steps:
  - rule: {name: hold, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: "{force: true"}}
  - wait: {host: worker-0, event: InvalidAnnotationValue, pyrite_only: true}
  - settle: {}
  - expect: {node: worker-0, state: wait call-back}
  - expect: {host: worker-0, status: {conditions: [{type: InvalidAnnotation, message: "*detached*not understood*"}]}, pyrite_only: true}

  - unrule: hold
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: detached}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}
