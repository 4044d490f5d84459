name: status-of-an-earlier-release
description: A host goes on from what an earlier release has stored, and a reboot that it has had is not repeated.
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
