name: rules-name-hosts-and-phases
description: A rule for a phase holds a host in the state of that name.
steps:
  - rule: {name: hold, when: {host: worker-0, phase: registering}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {}
  - expect: {host: worker-0, state: registering}
  - expect: {host: worker-1, state: provisioned}
  - rule: {name: next, when: {host: default/worker-0, phase: inspecting}, then: {pause: true}}
  - unrule: hold
  - settle: {}
  - expect: {host: worker-0, state: inspecting}
  - rule: {name: hold, when: {phase: provisioning}, then: {pause: true}}
  - unrule: next
  - settle: {}
  - expect: {host: worker-0, state: provisioning}
  - unrule: hold
  - rule: {when: {phase: deprovisioning}, then: {fail: a disk hangs}, times: 1}
  - wait: {host: worker-0, state: provisioned}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, state: deprovisioning, status: {errorMessage: "*a disk hangs*"}}
  - wait: {host: worker-0, state: available}
