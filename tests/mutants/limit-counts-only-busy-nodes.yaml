ironic: {timing: fast}
operator: {provisioning_limit: 1}
steps:
  - host: {name: a}
  - host: {name: b}
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 2}
  - expect: {kept: P6}
