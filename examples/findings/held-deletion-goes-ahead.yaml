description: In mid-deployment, a detach with deleteAction delay does not hold a deletion that comes with it.
ironic: {max_version: "1.110"}
steps:
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"deleteAction":"delay"}'}}
  - delete: {host: worker-0}
  - expect: {kept: P13}
