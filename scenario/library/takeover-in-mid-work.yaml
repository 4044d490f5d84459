name: takeover-in-mid-work
description: A status with no record of requests is another operator's, so a verb that was due is taken to be on its way.
steps:
  - host: {name: w}
  - settle: {}
  - trap: {request: clean, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {trapped: true}
  - patch: {host: w, status: {conditions: [{type: ChangeRequested, status: "True", reason: Hardware, message: "", lastTransitionTime: "2030-01-01T00:00:00Z"}]}}
  - advance: 2h
  - expect: {kind: Event, has: {reason: NodeReplaced, message: "*`Clean`*"}, pyrite_only: true}

  - trap: {request: active, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {trapped: true}
  - patch: &forget {host: w, status: {conditions: null}}
  - wait: {host: w, state: provisioned}
  - patch: {host: w, spec: {image: null}}
  - advance: 2h
  - expect: {server: w, image: false, counters: {deploys: 1}}
  - expect: {kind: Event, has: {reason: NodeReplaced, message: "*`Deploy`*"}, pyrite_only: true}

  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - trap: {request: deleted, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}
  - wait: {trapped: true}
  - patch: *forget
  - advance: 2h
  - expect: {server: w, image: http://images.test/os-2.qcow2, counters: {deploys: 3}}

  - trap: {request: adopt, then: crash-in-flight, by: 1h}
  - restart: {database: lose}
  - wait: {trapped: true}
  - patch: *forget
  - wait: {node: w, state: active}
  - patch: {host: w, spec: {image: null}}
  - wait: {host: w, state: available}
  - expect: {kind: Event, has: {reason: NodeReplaced, message: "*`Adopt`*"}, pyrite_only: true}

  # Another operator has begun the deprovisioning anew, so our record of an erase is of an earlier one.
  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - trap: {request: deleted, then: lose-reply}
  - rule: {name: busy, when: {method: POST, path: /v1/nodes}, then: {status: 409}}
  - patch: {host: w, spec: {image: null}}
  - wait: {rule: busy}
  - patch: {host: w, status: {operationHistory: {deprovision: {start: "2030-01-02T00:00:00Z"}}}}
  - unrule: busy
  - wait: {node: w, state: clean wait, has: {automated_clean: true}}
