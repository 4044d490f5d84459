name: forced-detach-old-ironic
description: Ironic before 1.110 cannot abort a deployment, so a forced detach undeploys, and aborts the cleaning.
ironic: {max_version: "1.109"}
steps:
  - rule: {name: hold, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  # On a real clock, a fast cleaning could otherwise start to erase between two looks of the operator.
  - rule: {name: hold-cleaning, when: {node: worker-0, state: clean wait}, then: {pause: true}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {host: worker-0, status: {provisioning: {state: provisioning}}}
  - expect: {node: worker-0, gone: true}
  - wait: {host: worker-0, event: DetachFallback, pyrite_only: true}
  - expect: {host: worker-0, status: {conditions: [{type: Interrupted, reason: DeploymentUndone, message: "*deployment*left off*may be erased*"}]}, pyrite_only: true}
  - expect: {kind: Event, has: {reason: DetachFallback, type: Warning}, count: 1, at_most: 1, pyrite_only: true}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, deleted, abort]}
  - expect: {server: worker-0, power: "off", counters: {wipes: 1}}

  # With cleaning off there is nothing left to abort, but the deployment was undone all the same.
  - rule: {when: {node: uncleaned, state: wait call-back}, then: {pause: true}}
  - host: {name: uncleaned, image: true, spec: {automatedCleaningMode: disabled}}
  - wait: {node: uncleaned, state: wait call-back}
  - annotate: {host: uncleaned, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: uncleaned, status: {operationalStatus: detached}}
  - expect: {host: uncleaned, status: {conditions: [{type: Interrupted, reason: DeploymentUndone}]}, pyrite_only: true}
