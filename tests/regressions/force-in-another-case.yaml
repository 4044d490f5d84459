name: force-in-another-case
description: The keys of the detached annotation count in any case.
steps:
  - rule: {name: hold, when: {node: w, state: wait call-back}, then: {pause: true}}
  - host: {name: w, image: true}
  - wait: {node: w, state: wait call-back}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: '{"Force":true}'}}
  - wait: {host: w, status: {operationalStatus: detached}}
