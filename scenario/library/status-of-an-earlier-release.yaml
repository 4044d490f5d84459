name: status-of-an-earlier-release
description: A host goes on from what an earlier release has stored. No reboot is repeated, and no late undeploy erases its image.
ironic: {max_version: "1.109"}
steps:
  - host: {name: ready, image: true, annotations: {baremetalhost.metal3.io/status: '{"provisioning": {"state": "ready"}}'}}
  - host: {name: matching, annotations: {baremetalhost.metal3.io/status: '{"provisioning": {"state": "match profile"}}'}}
  - wait: {host: ready, state: provisioned}
  - wait: {host: matching, state: available}

  - host:
      name: rebooted
      image: true
      spec: {disablePowerOff: true}
      server: {power: "on", image: http://images.test/os-1.qcow2}
      annotations:
        reboot.metal3.io/fence: ""
        baremetalhost.metal3.io/status: >-
          {"poweredOn": true, "provisioning": {"state": "provisioned", "image": {"url": "http://images.test/os-1.qcow2"}},
          "conditions": [{"type": "Progressing", "status": "False", "reason": "NotProgressing", "lastTransitionTime": "2029-01-01T00:00:00Z",
          "message": "The server was rebooted for reboot.metal3.io/fence, since it may not be off."}]}
  - settle: {}
  - expect: {node: rebooted, state: active}
  - expect: {server: rebooted, counters: {power_offs: 0}}

  # Only the condition Interrupted tells that a forced detach, since withdrawn, has asked to undeploy.
  - rule: {name: slow, when: {node: undone, state: wait call-back}, then: {pause: true}}
  - host: {name: undone, image: true}
  - wait: {rule: slow}
  - trap: {request: deleted, then: crash-in-flight, by: 1h}
  - annotate: {host: undone, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {trapped: true}
  - annotate: {host: undone, with: {baremetalhost.metal3.io/detached: null}}
  - patch:
      host: undone
      status: {conditions: [{type: Interrupted, status: "True", reason: DeploymentUndone, message: "", lastTransitionTime: "2030-01-01T00:00:00Z"}]}
  - unrule: slow
  - advance: 2h
  - expect: {server: undone, image: true}
