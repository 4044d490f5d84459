name: move-to-another-cluster
description: A host that arrives paused with its status in an annotation, even in mid-servicing, is adopted and not deployed.
steps:
  - host:
      name: worker-0
      image: true
      server: {power: "on", image: http://images.test/os-1.qcow2}
      annotations:
        baremetalhost.metal3.io/paused: metal3.io/capm3
        baremetalhost.metal3.io/status: >-
          {"operationalStatus": "servicing", "errorMessage": "", "errorCount": 0, "poweredOn": true, "hardwareProfile": "unknown",
          "hardware": {"hostname": "outdated"},
          "provisioning": {"state": "provisioned", "ID": "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41",
          "image": {"url": "http://images.test/os-1.qcow2", "checksum": "http://images.test/os-1.sha256"}}}
  - apply: {kind: HardwareData, metadata: {name: worker-0}, spec: {hardware: {hostname: moved, cpu: {arch: x86_64}}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {node: worker-0, state: active}
  - wait:
      host: worker-0
      has:
        metadata: {annotations: {baremetalhost.metal3.io/status: null}}
        status: {provisioning: {state: provisioned}, operationalStatus: OK, hardware: {hostname: moved}}
  - expect: {node: worker-0, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 0, deploys: 0, power_offs: 0}}

  # A status that was copied from another host names that host's node.
  - request: {method: POST, path: /v1/nodes, body: {name: lab~other, uuid: 6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f42, driver: redfish}}
  - host:
      name: copy
      annotations: {baremetalhost.metal3.io/status: '{"provisioning": {"state": "available", "ID": "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f42"}}'}
  - wait: {node: copy, gone: false, pyrite_only: true}
  - settle: {}
  - expect: {method: PATCH, path: /v1/nodes/6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f42, at_most: 0, pyrite_only: true}
