name: forced-reboot-holds-work-back
description: A forced reboot annotation with a key ends a deployment, and holds the server off until it is removed.
steps:
  - rule: {name: locked, when: {node: worker-0, state: deploying}, then: {pause: true}}
  - rule: {name: waiting, when: {state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - host: {name: always-on, image: true, spec: {disablePowerOff: true}}
  - host: {name: leaving, image: true}
  - host: {name: idle}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io/fence: &force '{"force":true}', reboot.metal3.io: *force}}
  - annotate: {host: always-on, with: {reboot.metal3.io/fence: *force}}
  - annotate: {host: leaving, with: {reboot.metal3.io/fence: *force, baremetalhost.metal3.io/detached: ""}}
  - annotate: {host: idle, with: {reboot.metal3.io/fence: *force}}
  - settle: {}
  - expect: {server: idle, power: "off"}
  - expect: {node: always-on, state: wait call-back, verbs: [manage, inspect, provide, active]}
  - expect: {node: leaving, state: wait call-back, verbs: [manage, inspect, provide, active]}
  # A locked node cannot be interrupted yet, so the request stays.
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: "?*"}}}}

  - unrule: locked
  - settle: {}
  - expect: {server: worker-0, power: "off"}
  - expect: {node: worker-0, target: active, at_most: 1}
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*removal of reboot.metal3.io/fence*"}]}, pyrite_only: true}
  - patch: {host: idle, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  # A server that may not be off cannot be held, so only the plain annotation interrupts its work.
  - annotate: {host: always-on, with: {reboot.metal3.io: *force}}
  - wait: {node: always-on, target: active, count: 2}
  - unrule: waiting
  - settle: {}
  - expect: {host: idle, status: {provisioning: {state: available}, poweredOn: false}}
  - never: {host: idle, status: {conditions: [{type: Progressing, message: "*spec.online*"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io/fence: null}}
  - annotate: {host: idle, with: {reboot.metal3.io/fence: null}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, poweredOn: true}}
  - wait: {host: idle, state: provisioned}
