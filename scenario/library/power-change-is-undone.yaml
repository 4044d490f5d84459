name: power-change-is-undone
description: A server that somebody switches on again before its host has seen it off is switched off once more, with no error.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - never: {host: w, status: {operationalStatus: error}}
  - rule: {name: hold, when: {node: w, power: "off"}, then: {pause: true}}
  - patch: {host: w, spec: {online: false}}
  - wait: {rule: hold}
  - settle: {}

  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - unrule: hold
  - wait: {node: w, power: "off", unlocked: true}
  - request: {method: PUT, path: /v1/nodes/default~w/states/power, body: {target: power on}}
  - wait: {node: w, power: "on", unlocked: true}

  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {server: w, power: "off"}
  - wait: {host: w, status: {poweredOn: false}}
