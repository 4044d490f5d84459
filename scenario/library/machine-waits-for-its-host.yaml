name: machine-waits-for-its-host
description: A Machine writes nothing while its deployment is held, and once deleted stays until its host is clean.
steps:
  - rule: {name: deploy, when: {state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0}
  - apply: {kind: Secret, metadata: {name: first-boot}, stringData: {userData: "#cloud-config"}}
  - apply: {kind: Machine, metadata: {name: patient}, spec: {userData: {name: first-boot}, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - expect: {kind: Machine, name: patient, has: {status: {phase: Provisioning, conditions: [{reason: HostProvisioning}]}}}
  - mark: {}
  - advance: 1h
  - expect: {host: worker-0, unchanged: true}
  - expect: {kind: Machine, name: patient, unchanged: true}
  - unrule: deploy
  - wait: {kind: Machine, name: patient, has: {status: {phase: Running, addresses: [{type: InternalIP}]}}}
  - expect: {server: worker-0, has: {config_drive: {user_data: "#cloud-config"}}}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - delete: {kind: Machine, name: patient}
  - wait: {kind: Machine, name: patient, has: {status: {phase: Deleting, conditions: [{reason: HostPaused}]}}}
  - rule: {name: clean, when: {state: clean wait}, then: {pause: true}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: null}}
  - settle: {}
  - expect: {kind: Machine, name: patient, has: {status: {phase: Deleting, conditions: [{reason: HostDeprovisioning}]}}}
  - unrule: clean
  - wait: {kind: Machine, name: patient, gone: true}
  - expect: {host: worker-0, has: {spec: {consumerRef: null, userData: null}, status: {provisioning: {state: available}}}}
  - wait: {server: worker-0, power: "off", image: false}
