name: limit-counts-every-page
description: The busy nodes on the last page of Ironic's list count against the provisioning limit.
ironic: {max_limit: 2}
operator: {provisioning_limit: 1}
steps:
  - host: {name: idle-0}
  - host: {name: idle-1}
  - host: {name: idle-2}
  - host: {name: idle-3}
  - settle: {}
  - rule: {name: hold, when: {node: last, state: wait call-back}, then: {pause: true}}
  - host: {name: last, image: true}
  - wait: {node: last, state: wait call-back}
  # A paused host keeps no slot, and a new operator knows only what the list says.
  - annotate: {host: last, with: {baremetalhost.metal3.io/paused: ""}}
  - crash: operator
  - patch: {host: idle-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - advance: 10m
  - expect: {host: idle-0, status: {operationalStatus: delayed}}
  - unrule: hold
  - wait: {host: idle-0, status: {provisioning: {state: provisioned}}}
