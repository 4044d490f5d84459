name: forced-detach-comes-too-late
description: Work that ends well before a forced detach can abort it is not reported as interrupted.
steps:
  - rule: {name: hold, when: {node: w, state: inspect wait}, then: {pause: true}}
  - rule: {name: busy, when: {method: PUT, target: abort}, then: {status: 409}}
  - host: {name: w}
  - wait: {node: w, state: inspect wait}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {rule: busy}
  - unrule: hold
  - wait: {host: w, status: {operationalStatus: detached}}
  - expect: {node: w, gone: true, verbs: [manage, inspect]}
  - never: {host: w, status: {conditions: [{type: Interrupted}]}}
  - never: {host: w, event: OperationInterrupted}
