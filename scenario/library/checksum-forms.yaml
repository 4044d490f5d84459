name: checksum-forms
description: Each kind of image has its own rule for checksums, and one that breaks it erases nothing.
steps:
  - host: {name: by-url, image: true}
  - host: {name: by-type, image: true, spec: {image: {checksumType: md5, checksum: d41d8cd98f00b204e9800998ecf8427e}}}
  - host: {name: live-iso, virtual_media: true, spec: {image: {url: http://images.test/live.iso, format: live-iso}}}
  - host: {name: oci, spec: {image: {url: oci://images.test/os:1}}}
  - host: {name: oci-with-sum, image: true, spec: {image: {url: oci://images.test/os:1}}}
  - host: {name: disk-without-sum, image: true, spec: {image: {checksum: null}}}
  - wait: {host: by-url, status: {provisioning: {state: provisioned}}}
  - wait: {host: by-type, status: {provisioning: {state: provisioned}}}
  - wait: {host: live-iso, status: {provisioning: {state: provisioned}}}
  - wait: {host: oci, status: {provisioning: {state: provisioned}}}
  - wait: {host: oci-with-sum, status: {errorType: provisioning error}}
  - wait: {host: disk-without-sum, status: {errorType: provisioning error}}
  - expect: {node: oci-with-sum, verbs: [manage, inspect], pyrite_only: true}
  - expect: {node: disk-without-sum, verbs: [manage, inspect], pyrite_only: true}

  - patch: {host: oci-with-sum, spec: {image: {checksum: null}}}
  - patch: {host: disk-without-sum, spec: {image: {checksum: http://images.test/os-1.sha256}}}
  - wait: {host: oci-with-sum, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - wait: {host: disk-without-sum, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
