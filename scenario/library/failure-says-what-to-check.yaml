name: failure-says-what-to-check
description: After a failure, Progressing gives the attempt and what to check, and tells a deleted host how it can go.
ironic: {timing: instant}
steps:
  - rule: {name: bmc, when: {node: w, state: verifying}, then: {fail: no answer}}
  - rule: {name: agent, when: {node: w, state: inspect wait}, then: {fail: no agent}}
  - rule: {name: image, when: {node: w, step: write_image}, then: {fail: no space left}}
  - host: {name: w, image: true}
  - never: {host: w, status: {conditions: [{type: Progressing, message: "*force-delete*"}], provisioning: {state: registering}}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 1 has failed*Check spec.bmc.address*"}]}, pyrite_only: true}
  - expect: {host: w, status: {conditions: [{type: Manageable, status: "False", reason: RegistrationFailed}]}, pyrite_only: true}
  - unrule: bmc
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "About to*The last attempt has failed*"}]}, pyrite_only: true}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 2 has failed*Check spec.bootMode*"}]}, pyrite_only: true}
  - unrule: agent
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 1 of 5 has failed*Check spec.image*"}]}, pyrite_only: true}
  - unrule: image
  - rule: {name: patch, when: {node: w, method: PATCH}, then: {status: 400}}
  - patch: {kind: Secret, name: w-bmc, stringData: {password: rotated}}
  - wait: {host: w, state: provisioning, status: {conditions: [{type: Progressing, message: "Attempt ? has failed (registration error)*"}]}, pyrite_only: true}
  - unrule: patch
  - wait: {host: w, state: provisioned}

  # Input that cannot work has no next attempt.
  - patch: {host: w, spec: {image: {url: http://images.test/os-2.qcow2, checksum: null}}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "The provisioning error stays until*put right."}]}, pyrite_only: true}
  # The host's resources are served meanwhile.
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Unheard: "1"}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, status: "False"}]}}}

  # Only a deletion gives up, so only there are the attempts at cleaning numbered.
  - rule: {name: disk, when: {node: w, step: erase_devices_metadata}, then: {fail: disk is read-only}}
  - patch: {host: w, spec: {image: null}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 1 has failed*Check the server's disks*"}]}, pyrite_only: true}
  - delete: {host: w}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "Attempt 2 of 4 has failed*pyrite.dev/force-delete*"}]}, pyrite_only: true}
  - unrule: disk
  - wait: {host: w, gone: true}
