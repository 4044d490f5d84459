name: slots-come-free-one-by-one
description: Each deployment that ends lets exactly one waiting host begin.
operator: {provisioning_limit: 2}
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - host: {name: worker-3}
  - never: {kind: BareMetalHost, has: {status: {provisioning: {state: inspecting}}}, count: 3, pyrite_only: true}
  - settle: {}
  - rule: {name: first, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - rule: {name: second, when: {node: worker-1, state: wait call-back}, then: {pause: true}}
  - rule: {when: {node: worker-2, state: wait call-back}, then: {pause: true}}
  - rule: {when: {node: worker-3, state: wait call-back}, then: {pause: true}}
  - patch: {host: worker-0, spec: &image {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - patch: {host: worker-1, spec: *image}
  - settle: {}
  - patch: {host: worker-2, spec: *image}
  - patch: {host: worker-3, spec: *image}
  - settle: {}
  - expect: {target: active, count: 2, at_most: 2}
  - unrule: first
  - settle: {}
  - expect: {target: active, count: 3, at_most: 3}
  - unrule: second
  - settle: {}
  - expect: {target: active, count: 4, at_most: 4}
