name: conditions-follow-the-state
description: In each state, a host's conditions say what it can be used for, and its history says when each operation began and ended.
steps:
  - rule: {name: registration, when: {node: w, state: verifying}, then: {pause: true}}
  - rule: {name: inspection, when: {node: w, state: inspect wait}, then: {pause: true}}
  - rule: {name: preparation, when: {node: w, phase: preparing}, then: {pause: true}}
  - rule: {name: deployment, when: {node: w, state: wait call-back}, then: {pause: true}}
  - rule: {name: teardown, when: {node: w, state: deleting}, then: {pause: true}}
  - host: {name: w, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - wait:
      host: w
      status:
        conditions: [{type: Progressing, status: "True", reason: Registering}, {type: Manageable, status: "False", reason: Registering}]
        operationHistory: {register: {start: "?*", end: null}}
      pyrite_only: true
  - unrule: registration
  - wait:
      host: w
      status:
        conditions: [{type: Progressing, status: "True", reason: Inspecting}, {type: Manageable, status: "True"}]
        operationHistory: {register: &over {start: "?*", end: "?*"}, inspect: &begun {start: "?*", end: null}}
      pyrite_only: true
  - unrule: inspection
  - wait: {host: w, status: {conditions: [{type: Progressing, status: "True", reason: Preparing}]}, pyrite_only: true}
  - unrule: preparation
  - wait: {host: w, state: available, status: {operationHistory: {inspect: *over}}}
  - expect: {host: w, status: {conditions: [{type: AvailableForProvisioning, status: "True"}, {type: Progressing, status: "False"}]}, pyrite_only: true}

  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: w, state: provisioning, status: {operationHistory: {provision: *begun}}}
  - expect: {host: w, status: {conditions: [{type: Progressing, status: "True", reason: Provisioning}]}, pyrite_only: true}
  - unrule: deployment
  - wait: {host: w, state: provisioned, status: {operationHistory: {provision: *over}}}
  - expect: {host: w, status: {conditions: [{type: Provisioned, status: "True"}, {type: Ready, status: "True"}]}, pyrite_only: true}

  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait:
      host: w
      status: {conditions: [{type: Ready, status: "False", reason: Detached}, {type: Progressing, status: "False", reason: Detached}]}
      pyrite_only: true
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}

  - rule: {name: shutdown, when: {node: w, method: PUT, path: "*/states/power"}, then: {status: 409}}
  - rule: {name: removal, when: {node: w, method: DELETE}, then: {status: 409}}
  - delete: {host: w}
  - wait: {host: w, state: deprovisioning, status: {operationHistory: {deprovision: *begun}}}
  - expect: {host: w, status: {conditions: [{type: Progressing, status: "True", reason: Deprovisioning}]}, pyrite_only: true}
  - unrule: teardown
  - wait: {host: w, status: {conditions: [{type: Progressing, status: "True", reason: PoweringOffBeforeDelete}]}, pyrite_only: true}
  - unrule: shutdown
  - wait: {host: w, status: {conditions: [{type: Progressing, status: "True", reason: Deleting}]}, pyrite_only: true}
  - unrule: removal
  - wait: {host: w, gone: true}

  - apply: {kind: BareMetalHost, metadata: {name: no-bmc, annotations: {baremetalhost.metal3.io/detached: '{"force":true}'}}, spec: {online: false}}
  - never: {host: no-bmc, status: {operationalStatus: OK}, pyrite_only: true}
  - settle: {}
  - annotate: {host: no-bmc, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: no-bmc, status: {conditions: [{type: Manageable, status: "False", reason: NotManaged}]}, pyrite_only: true}
