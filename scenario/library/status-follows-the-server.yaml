name: status-follows-the-server
description: While a host is inspected or provisioned, it says what it waits for and whether its server is on.
steps:
  - rule: {name: inspection, when: {node: worker-0, state: inspect wait}, then: {pause: true}}
  - rule: {name: deployment, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, spec: {online: false}}
  - wait:
      host: worker-0
      status: {provisioning: {state: inspecting}, poweredOn: true, conditions: [{type: Progressing, status: "True", message: "?*"}]}
      pyrite_only: true
  - unrule: inspection
  - wait: {host: worker-0, status: {provisioning: {state: available}, poweredOn: false}}
  - patch: {host: worker-0, spec: {online: true, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {node: worker-0, state: wait call-back}
  - wait:
      host: worker-0
      status: {provisioning: {state: provisioning}, poweredOn: true, conditions: [{type: Progressing, status: "True", message: "?*"}]}
      pyrite_only: true
