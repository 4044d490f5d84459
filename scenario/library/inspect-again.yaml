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
  - expect: {host: worker-0, status: {hardware: {ramMebibytes: 2048}}}

  # The annotation goes once the inspection runs, and one that comes meanwhile starts no second.
  - rule: {name: hold, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - server: {host: worker-0, with: {memory_mb: 4096}}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - settle: {}
  - expect: {host: worker-0, state: inspecting, has: {metadata: {annotations: {inspect.metal3.io: null}}}}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - wait: {host: worker-0, has: {metadata: {annotations: {inspect.metal3.io: null}}}}
  - unrule: hold
  - wait: {host: worker-0, state: available, status: {hardware: {ramMebibytes: 4096}}}

  # A request that fails is not forgotten.
  - server: {host: worker-0, with: {memory_mb: 8192}}
  - trap: {request: inspect, then: conflict}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - settle: {}
  - expect: {host: worker-0, state: available, status: {hardware: {ramMebibytes: 8192}}}
  - expect: {node: worker-0, target: inspect, at_most: 4}
  - expect: {kind: Event, has: {reason: UpdateHardwareDetails}, at_most: 0, pyrite_only: true}

  # This inspection is over before the operator hears that it has begun.
  - trap: {request: inspect, then: delay-reply}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - settle: {}
  - expect: {host: worker-0, state: available}
  - expect: {node: worker-0, target: inspect, count: 5, at_most: 5, pyrite_only: true}

  # The failure of another client's inspection is not that of the one asked for.
  - rule: {when: {node: worker-0, state: inspect wait}, then: {fail: timeout}, times: 1}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/states/provision, body: {target: inspect}}
  - wait: {node: worker-0, state: inspect failed, unlocked: true}
  - never: {host: worker-0, status: {errorType: inspection error}, pyrite_only: true}
  - server: {host: worker-0, with: {memory_mb: 16384}}
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - wait: {host: worker-0, state: available, status: {hardware: {ramMebibytes: 16384}}}
