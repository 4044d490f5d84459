name: provisioning-limit
description: Network-booted hosts queue for a limited number of slots. Virtual-media hosts neither wait nor count.
operator: {provisioning_limit: 3}
steps:
  - host: {name: pxe-0}
  - host: {name: pxe-1}
  - host: {name: pxe-2}
  - host: {name: pxe-3}
  - host: {name: pxe-4}
  - host: {name: pxe-5}
  - host: {name: pxe-6}
  - host: {name: pxe-7}
  - host: {name: pxe-8}
  - host: {name: pxe-9}
  - host: {name: iso-0, virtual_media: true}
  - host: {name: iso-1, virtual_media: true}
  - never: {host: iso-0, status: {operationalStatus: delayed}}
  - never: {host: iso-1, status: {operationalStatus: delayed}}
  - settle: {}

  - rule: {name: hold, when: {state: wait call-back}, then: {pause: true}}
  - patch: {host: pxe-0, spec: &image {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - patch: {host: pxe-1, spec: *image}
  - patch: {host: pxe-2, spec: *image}
  - patch: {host: pxe-3, spec: *image}
  - patch: {host: pxe-4, spec: *image}
  - patch: {host: pxe-5, spec: *image}
  - patch: {host: pxe-6, spec: *image}
  - patch: {host: pxe-7, spec: *image}
  - patch: {host: pxe-8, spec: *image}
  - patch: {host: pxe-9, spec: *image}
  - patch: {host: iso-0, spec: *image}
  - patch: {host: iso-1, spec: *image}
  - settle: {}
  # Which three start is open.
  - expect: {target: active, count: 5, at_most: 5}
  - expect: {kind: BareMetalHost, has: {status: {operationalStatus: delayed, errorType: null, errorCount: 0}}, count: 7, at_most: 7}
  - expect: {node: iso-0, state: wait call-back}
  - expect: {node: iso-1, state: wait call-back}
  - host: {name: latecomer}
  - wait: {host: latecomer, status: {provisioning: {state: registering}, operationalStatus: delayed, errorCount: 0}}

  - unrule: hold
  - wait: {host: pxe-0, status: &done {provisioning: {state: provisioned}, operationalStatus: OK}}
  - wait: {host: pxe-1, status: *done}
  - wait: {host: pxe-2, status: *done}
  - wait: {host: pxe-3, status: *done}
  - wait: {host: pxe-4, status: *done}
  - wait: {host: pxe-5, status: *done}
  - wait: {host: pxe-6, status: *done}
  - wait: {host: pxe-7, status: *done}
  - wait: {host: pxe-8, status: *done}
  - wait: {host: pxe-9, status: *done}
  - wait: {host: iso-0, status: *done}
  - wait: {host: iso-1, status: *done}
  - wait: {host: latecomer, status: {provisioning: {state: available}}}

  # Deprovisioning shares the slots too.
  - rule: {when: {state: clean wait}, then: {pause: true}}
  - patch: {host: pxe-0, spec: &none {image: null}}
  - patch: {host: pxe-1, spec: *none}
  - patch: {host: pxe-2, spec: *none}
  - patch: {host: pxe-3, spec: *none}
  - settle: {}
  - expect: {target: deleted, count: 3, at_most: 3}
  - expect: {kind: BareMetalHost, has: {status: {operationalStatus: delayed}}, count: 1, at_most: 1}
