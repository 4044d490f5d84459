name: mistakes-without-webhooks
description: What a webhook would have refused is shown at once, and is an error only in the phase that it would spoil.
steps:
  - host: {name: hints, spec: {rootDeviceHints: {deviceName: sda}}}
  - host: {name: url, spec: {image: {url: not a URL, checksum: http://images.test/os-1.sha256}}}
  - host: {name: profile, spec: {hardwareProfile: del}}
  - host: {name: secure, spec: {bootMode: UEFISecureBoot, bmc: {address: "ipmi://192.0.2.1"}}}
  - host: {name: later, spec: {bmc: {address: "ipmi://192.0.2.2"}}}
  - host: {name: external, spec: {externallyProvisioned: true, hardwareProfile: del, inspectionMode: fast, bmc: {address: "ipmi://192.0.2.3"}}}
  - host: {name: custom, spec: {customDeploy: {method: install}, image: {url: ""}}}
  - host: {name: no-method, spec: {customDeploy: {method: ""}}}
  - settle: {}
  - expect: {host: hints, state: available, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*rootDeviceHints.deviceName*"}]}, pyrite_only: true}
  - expect: {host: url, status: {errorType: provisioning error, errorMessage: "spec.image.url*"}, pyrite_only: true}
  - expect: {host: profile, status: {errorType: registration error, errorMessage: "spec.hardwareProfile*dell*"}, pyrite_only: true}
  - expect: {host: secure, status: {errorType: registration error, errorMessage: "spec.bootMode*"}, pyrite_only: true}
  - expect: {host: external, state: externally provisioned, status: {operationalStatus: OK, poweredOn: true}, pyrite_only: true}
  - expect: {host: custom, state: provisioned}
  - expect: {host: no-method, state: available}

  - patch: {host: hints, spec: {image: &image {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - patch: {host: later, spec: {bootMode: UEFISecureBoot, online: false}}
  - settle: {}
  - expect: {host: hints, status: {errorType: provisioning error, errorMessage: "spec.rootDeviceHints*"}, pyrite_only: true}
  - expect: {host: later, status: {operationalStatus: OK, poweredOn: false, conditions: [{type: Progressing, message: "*spec.bootMode*"}]}, pyrite_only: true}
  - patch: {host: later, spec: {online: true, image: *image}}
  - wait: {host: later, state: available, status: {errorType: provisioning error, errorMessage: "spec.bootMode*"}, pyrite_only: true}
  - expect: {target: active, at_most: 1, pyrite_only: true}

  # Each change of an annotation that has no effect is told once.
  - annotate: {host: custom, with: {pyrite.dev/resolve: kepe}}
  - settle: {}
  - expect:
      host: custom
      status: {operationalStatus: OK, conditions: [{type: InvalidAnnotation, status: "True", reason: Ignored, message: "*resolve*keep or erase*"}, {type: Progressing, message: "*keep or erase*"}]}
      pyrite_only: true
  - annotate: {host: custom, with: {pyrite.dev/resolve: null, inspect.metal3.io: "no"}}
  - settle: {}
  - expect: {kind: Event, has: {reason: InvalidAnnotationValue, type: Warning, message: "*inspect.metal3.io*"}, pyrite_only: true}
  - annotate: {host: custom, with: {inspect.metal3.io: null}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {conditions: [{type: InvalidAnnotation}]}}, at_most: 0}
  - expect: {kind: Event, has: {reason: InvalidAnnotationValue}, count: 2, at_most: 2, pyrite_only: true}
