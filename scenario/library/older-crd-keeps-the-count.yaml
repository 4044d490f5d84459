name: older-crd-keeps-the-count
description: The limit on deployments holds across a restart, although the CRD has no fields for the count and the image.
ironic: {timing: instant}
operator: {max_provisioning_retries: 2}
steps:
  - prune: [status.provisioningFailCount, status.lastAttemptedImage]
  - rule: {name: bad-disk, when: {step: deploy.write_image}, then: {fail: no space left}}
  - host: {name: w, image: true}
  - wait: {node: w, target: active, count: 2}
  - crash: operator
  - wait: {host: w, state: available, status: {errorMessage: "*failed 2 times*"}, pyrite_only: true}
  - crash: operator
  - mark: {}
  - advance: 1h
  - expect: {host: w, unchanged: true}
  - expect: {node: w, target: active, at_most: 0}

  # Another image gets attempts of its own, and one that comes in mid-deployment is noticed.
  - unrule: bad-disk
  - rule: {name: slow, when: {step: deploy.write_image}, then: {pause: true}}
  - patch: {host: w, spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}
  - wait: {rule: slow}
  - patch: {host: w, spec: {image: {url: http://images.test/os-3.qcow2, checksum: http://images.test/os-3.sha256}}}
  - never: {host: w, event: HostInDoubt}
  - wait: {host: w, state: deprovisioning}
  - unrule: slow
  - wait: {host: w, state: provisioned}
  - expect: {server: w, image: http://images.test/os-3.qcow2}
  - expect: {kind: BareMetalHost, has: {status: {conditions: [{message: "The image that is tried*"}]}}, at_most: 0, pyrite_only: true}
