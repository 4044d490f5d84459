name: detach-delays-deletion
description: "With `deleteAction: delay`, a detached host outlives its deletion until the annotation lets it go."
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"deleteAction":"delay"}'}}
  - delete: {host: worker-0}
  - settle: {}
  - expect: {host: worker-0, gone: false, status: {provisioning: {state: provisioned}, operationalStatus: detached}}
  - expect: {node: worker-0, gone: true}
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*deleteAction*"}]}, pyrite_only: true}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"deleteAction":"delete"}'}}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  # Removing the annotation attaches the host, which is then erased like any other.
  - host: {name: worker-1, image: true}
  - wait: {host: worker-1, state: provisioned}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/detached: '{"deleteAction":"delay"}'}}
  - delete: {host: worker-1}
  - settle: {}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: worker-1, gone: true}
  - expect: {server: worker-1, power: "off", image: false}
