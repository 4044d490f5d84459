name: detach-waits-only-for-work
description: Without force, a detach waits for work that can end well, and not for work that has failed or that nobody wants.
steps:
  - rule: {when: {node: cancelled, state: wait call-back}, then: {pause: true}}
  - rule: {when: {node: lost, state: wait call-back}, then: {pause: true}}
  - rule: {when: {node: unverified, state: verifying}, then: {pause: true}}
  - host: {name: unverified}
  - host: {name: cancelled, image: true}
  - host: {name: repaired}
  - host: {name: lost, image: true}
  - host: {name: refused, server: {bmc: {password: another}}}
  - host: {name: born-detached, annotations: &detach {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: refused, status: {errorType: registration error}}
  - annotate: {host: refused, with: *detach}
  - wait: {host: refused, status: {operationalStatus: detached, errorType: null, errorCount: 0}}
  - wait: {host: born-detached, status: {provisioning: {state: available}, operationalStatus: detached}}
  - rule: {when: {node: failed, step: write_image}, then: {fail: disk full}}
  - host: {name: failed, image: true}
  - wait: {host: failed, status: {errorType: provisioning error}}
  - annotate: {host: failed, with: *detach}
  - wait: {host: failed, status: {operationalStatus: detached, errorMessage: "*disk full*"}}
  - settle: {}

  - annotate: {host: cancelled, with: *detach}
  - annotate: {host: lost, with: *detach}
  - annotate: {host: unverified, with: *detach}
  - settle: {}
  - expect: {host: lost, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*will detach*"}]}, pyrite_only: true}
  # Its BMC is left alone from the moment of the request.
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts}, spec: {hostName: lost, destination: https://alerts.test/}}
  - wait: {kind: BMCEventSubscription, name: alerts, has: {status: {error: "*detached*"}}, pyrite_only: true}
  - delete: {kind: BMCEventSubscription, name: alerts}
  - never: {target: deleted}
  - never: {target: abort}
  - patch: {host: cancelled, spec: {image: null}}
  - request: {method: PUT, path: /v1/nodes/default~repaired/maintenance, body: {reason: DIMM swap}}
  - patch: {host: repaired, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: repaired, state: provisioning}
  - annotate: {host: repaired, with: *detach}
  - advance: 2m
  - expect: {host: repaired, status: {operationalStatus: detached}}
  - expect: {host: cancelled, state: provisioning}
  - expect: {node: cancelled, state: wait call-back}

  - restart: {database: lose}
  - wait: {host: lost, status: {provisioning: {state: provisioning}, operationalStatus: detached}}
  - wait: {host: cancelled, status: {provisioning: {state: provisioning}, operationalStatus: detached}}
  - expect: {node: lost, gone: true, verbs: [manage, inspect, provide, active]}
  - settle: {}
  - expect: {node: unverified, gone: true, verbs: [manage], pyrite_only: true}
  - expect: {kind: Event, has: {reason: Detached}, count: 7, at_most: 7, pyrite_only: true}

  # Another operator may now manage the server under the same name.
  - request: {method: POST, path: /v1/nodes, body: {name: default~lost, driver: fake-hardware}}
  - advance: 2m
  - expect: {node: lost, gone: false}
