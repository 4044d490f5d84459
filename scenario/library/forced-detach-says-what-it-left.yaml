name: forced-detach-says-what-it-left
description: A forced detach that interrupts work says so in an event and a condition, until the host is attached again.
steps:
  - rule: {name: hold, when: {node: worker-0, step: write_image}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - host: {name: idle}
  - wait: {node: worker-0, step: write_image, state: wait call-back}
  - wait: {host: idle, status: {provisioning: {state: available}}}
  - never: {host: idle, status: {conditions: [{type: Interrupted, status: "True"}]}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - annotate: {host: idle, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: idle, status: {operationalStatus: detached}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - wait: {host: worker-0, status: {poweredOn: true}, pyrite_only: true}
  - expect: {server: worker-0, power: "on"}
  - wait: {host: worker-0, status: {conditions: [{type: Interrupted, status: "True", message: "*deploy*"}]}, pyrite_only: true}
  - wait: {host: worker-0, event: OperationInterrupted, pyrite_only: true}
  - expect: {host: worker-0, status: {conditions: [{type: Interrupted, reason: DeploymentAborted, message: "*left on*writing*part of an image*"}]}, pyrite_only: true}
  - settle: {}
  - expect: {kind: Event, has: {reason: OperationInterrupted}, at_most: 1}
  - expect: {kind: Event, has: {reason: OperationInterrupted, type: Warning, message: "*interrupted the deployment*"}, pyrite_only: true}
  - expect: {kind: Event, has: {reason: DetachFallback}, at_most: 0}

  - unrule: hold
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {conditions: [{type: Interrupted, status: "True"}]}}
