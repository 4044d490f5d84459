name: deletion-waits-in-doubt
description: Deleting a host that is wrongly available does not switch its running server off.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, spec: {image: null}, status: {provisioning: {state: available, image: null}}}
  - delete: {host: w}
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: UnexpectedImage}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {host: w, gone: true}
  - expect: {server: w, power: "on", image: true}
