name: delayed-host-can-be-fenced
description: A server whose new image waits for a slot is still in use, and obeys a reboot annotation.
operator: {provisioning_limit: 1}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - rule: {name: hold, when: {node: busy, state: inspect wait}, then: {pause: true}}
  - host: {name: busy}
  - wait: {node: busy, state: inspect wait}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: w, power: "off", image: "http://images.test/os-1.qcow2"}
  - wait: {host: w, status: {operationalStatus: delayed}}
