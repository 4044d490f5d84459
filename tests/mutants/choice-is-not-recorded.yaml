steps:
  - host: {name: a}
  - host: {name: b}
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 2}
  - apply: {kind: Machine, metadata: {name: m}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: Machine, name: m, has: {status: {phase: Running}}}
  - expect: {kept: P8}
