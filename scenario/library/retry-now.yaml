name: retry-now
description: pyrite.dev/retry ends a back-off at once, and gives a host that has reached its limit new attempts.
ironic: {timing: instant}
operator: {max_provisioning_retries: 2}
steps:
  - rule: {name: bad-disk, when: {step: deploy.write_image}, then: {fail: no space left}}
  - host: {name: w, image: true}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 1 of 2 has failed (provisioning error), and the next is due at 2030-01-01T00:0*pyrite.dev/retry*"}]}}
  - wait: {kind: Event, has: {reason: ProvisioningError, type: Warning}, count: 1}
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - advance: 10s
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/retry: null}}}, status: {provisioningFailCount: 1, errorType: provisioning error}}
  - expect: {node: w, target: active, count: 2, at_most: 2}

  # The attempt that has just failed was the last.
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - advance: 10s
  - expect: {node: w, target: active, count: 3, at_most: 3}

  - wait: {host: w, status: {provisioningFailCount: 2, provisioning: {state: available}, operationalStatus: error}}
  - unrule: bad-disk
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - advance: 10s
  - expect: {host: w, state: provisioned}

  # It ends the pause of a resource too.
  - rule: {name: refuse, when: {method: POST, path: /v1/nodes/*/vmedia}, then: {status: 400}}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: http://images.test/data.iso}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {kind: DataImage, name: w, has: {status: {error: {count: 5}}}}
  - unrule: refuse
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - advance: 10s
  - expect: {server: w, has: {media: {cdrom: http://images.test/data.iso}}}
