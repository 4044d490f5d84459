name: late-undeploy-during-removal
description: Work that starts on a node in our own maintenance is let finish.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - trap: {request: deleted, then: crash-in-flight, by: 1s}
  - patch: {host: w, spec: {image: null}}
  - wait: {trapped: true}
  - trap: {request: delete-node, then: unavailable}
  - rule: {when: {method: DELETE}, then: {status: 503}, times: 5}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ''}}
  - advance: 24h
  - expect: {host: w, status: {operationalStatus: detached}}
