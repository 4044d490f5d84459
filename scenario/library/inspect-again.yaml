name: inspect-again
description: The inspect annotation has an available host inspected again, once. A provisioned host waits until it is free.
steps:
  - host: {name: worker-0, image: true, server: {memory_mb: 1024}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - server: {host: worker-0, with: {memory_mb: 2048}}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - settle: {}
  - expect: {host: worker-0, status: {provisioning: {state: provisioned}, hardware: {ramMebibytes: 1024}}}

  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  - expect: {host: worker-0, has: {metadata: {annotations: {inspect.metal3.io: null}}, status: {provisioning: {state: available}}}}
  - expect: {kind: HardwareData, name: worker-0, has: {spec: {hardware: {ramMebibytes: 2048}}}}
  - expect: {node: worker-0, target: inspect, at_most: 2}
