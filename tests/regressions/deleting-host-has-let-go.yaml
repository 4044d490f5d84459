name: deleting-host-has-let-go
description: "No breach: a detached host in `deleting` no longer speaks for its server."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - delete: {host: worker-0}
  - settle: {until: {host: worker-0, state: deleting}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - expect: {kept: P12}
