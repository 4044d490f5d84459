name: checksum-forms
description: Each kind of image has its own rule for checksums, and one that breaks it erases nothing.
steps:
  - host: {name: by-url, image: true}
  - host: {name: by-type, image: true, spec: {image: {checksumType: md5, checksum: d41d8cd98f00b204e9800998ecf8427e}}}
  - host: {name: auto, image: true, spec: {image: {checksumType: auto, checksum: &sum e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}}}
  - host: {name: untyped, image: true, spec: {image: {checksum: *sum}}}
  - host: {name: sha256, image: true, spec: {image: {checksumType: sha256, checksum: *sum}}}
  - host: {name: sha512, image: true, spec: {image: {checksumType: sha512, checksum: http://images.test/os-1.sha512}}}
  - host: {name: live-iso, virtual_media: true, spec: {image: {url: http://images.test/live.iso, format: live-iso}}}
  - host: {name: oci, spec: {image: {url: oci://images.test/os:1}}}
  - host: {name: oci-with-sum, image: true, spec: {image: {url: oci://images.test/os:1}}}
  - host: {name: disk-without-sum, image: true, spec: {image: {checksum: null}}}
  - wait: {host: by-url, status: {provisioning: {state: provisioned}}}
  - wait: {host: by-type, status: {provisioning: {state: provisioned}}}
  - wait: {host: live-iso, status: {provisioning: {state: provisioned}}}
  - wait: {host: oci, status: {provisioning: {state: provisioned}}}
  - wait: {host: auto, status: {provisioning: {state: provisioned}}}
  - wait: {host: untyped, status: {provisioning: {state: provisioned}}}
  - wait: {host: sha256, status: {provisioning: {state: provisioned}}}
  - wait: {host: sha512, status: {provisioning: {state: provisioned}}}
  - expect: {node: by-url, has: {instance_info: {image_checksum: http://images.test/os-1.sha256, image_os_hash_algo: null, image_os_hash_value: null}}}
  - expect: {node: auto, has: &detected {instance_info: {image_checksum: *sum, image_os_hash_algo: null, image_os_hash_value: null}}}
  - expect: {node: untyped, has: *detected}
  - expect: {node: by-type, has: {instance_info: {image_checksum: null, image_os_hash_algo: md5, image_os_hash_value: d41d8cd98f00b204e9800998ecf8427e}}}
  - expect: {node: sha256, has: {instance_info: {image_checksum: null, image_os_hash_algo: sha256, image_os_hash_value: *sum}}}
  - expect: {node: sha512, has: {instance_info: {image_checksum: null, image_os_hash_algo: sha512, image_os_hash_value: http://images.test/os-1.sha512}}}
  - expect: {node: live-iso, has: &none {instance_info: {image_checksum: null, image_os_hash_algo: null, image_os_hash_value: null}}}
  - expect: {node: oci, has: *none}

  - wait: {host: oci-with-sum, status: {errorType: provisioning error}}
  - wait: {host: disk-without-sum, status: {errorType: provisioning error}}
  - expect: {node: oci-with-sum, verbs: [manage, inspect], pyrite_only: true}
  - expect: {node: disk-without-sum, verbs: [manage, inspect], pyrite_only: true}

  - patch: {host: oci-with-sum, spec: {image: {checksum: null}}}
  - patch: {host: disk-without-sum, spec: {image: {checksum: http://images.test/os-1.sha256}}}
  - wait: {host: oci-with-sum, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - wait: {host: disk-without-sum, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
