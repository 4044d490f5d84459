name: detach-waits-for-deployment
description: Without force, a detach in mid-deployment waits for the deployment to end.
steps:
  - rule: {name: hold, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - settle: {}
  - expect: {host: worker-0, status: {provisioning: {state: provisioning}, operationalStatus: OK}}
  - expect: {node: worker-0, state: wait call-back}

  - unrule: hold
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  # A deployment that ends just before a forced detach is seen counts too, and is not done again.
  - rule: {name: hold, when: {node: worker-1, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-1, image: true}
  - wait: {node: worker-1, state: wait call-back}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/paused: ""}}
  - settle: {}
  - unrule: hold
  - wait: {node: worker-1, state: active}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/paused: null, baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-1, status: {operationalStatus: detached}}
  - expect: {host: worker-1, state: provisioned, pyrite_only: true}
