description: A second forced detach on an old Ironic warns as the first did.
ironic: {max_version: "1.109"}
steps:
  - rule: {when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: &force {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: *force}
  - wait: {kind: Event, has: {reason: DetachFallback}, count: 2}
