name: forced-reboot
description: Before a host is provisioned only a forced reboot counts. It starts a stuck inspection or deployment over.
steps:
  - rule: {name: inspection, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - rule: {name: deployment, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: inspect wait}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {node: worker-0, verbs: [manage, inspect]}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"force":true}'}}
  - wait: {node: worker-0, target: inspect, count: 2}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - expect: {node: worker-0, target: abort, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: InspectionError}, at_most: 0, pyrite_only: true}

  - unrule: inspection
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"force":true}'}}
  - wait: {node: worker-0, target: active, count: 2}
  - unrule: deployment
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, provisioningFailCount: 0, operationalStatus: OK}}
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - expect: {node: worker-0, target: active, at_most: 2}
