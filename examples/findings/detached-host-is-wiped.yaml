description: A host that is deleted straight after it was detached has its disk erased.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - delete: {host: worker-0}
  - expect: {kept: P12}
