name: inspection-disabled
description: With inspection off, hardware details come from an annotation or a HardwareData. Neither replaces what an inspection found.
steps:
  - host: {name: by-spec, spec: {inspectionMode: disabled, architecture: x86_64}}
  - host:
      name: by-annotation
      annotations: {inspect.metal3.io: disabled, inspect.metal3.io/hardwaredetails: '{"hostname": "given", "nics": [{"name": "bond0", "vlanId": 4094}, {"mac": "02:00:5e:00:53:01"}]}'}
  - host: {name: inspected, server: {memory_mb: 1024}}
  - host: {name: not-yet, spec: {bmc: null}, annotations: {inspect.metal3.io/hardwaredetails: '{"hostname": "early"}'}}
  - settle: {}
  - expect: {host: by-spec, state: available, event: InspectionSkipped, status: {hardware: null}}
  - expect: {host: by-annotation, state: available, event: UpdateHardwareDetails, status: {hardware: {hostname: given, nics: [{vlanId: 4094}]}}}
  - expect: {host: by-annotation, has: {metadata: {annotations: {inspect.metal3.io: disabled, inspect.metal3.io/hardwaredetails: null}}}}
  - expect: {host: not-yet, state: unmanaged, event: Discovered, status: {operationalStatus: discovered, hardware: {hostname: early}}}
  - expect: {kind: Event, has: {reason: RemoveAnnotation, involvedObject: {name: by-annotation}}, at_most: 0, pyrite_only: true}
  - expect: {kind: Event, has: {reason: RemoveAnnotation, involvedObject: {name: not-yet}}, at_most: 0, pyrite_only: true}
  - expect: {target: inspect, count: 1, at_most: 1}

  - annotate: {host: by-annotation, with: {inspect.metal3.io/hardwaredetails: '{"hostname": "corrected"}'}}
  - annotate: {host: inspected, with: {inspect.metal3.io/hardwaredetails: '{"ramMebibytes": 1}'}}
  - annotate: {host: by-spec, with: {inspect.metal3.io: "", inspect.metal3.io/hardwaredetails: '{"hostname": "second"}'}}
  - apply: {kind: HardwareData, metadata: {name: by-spec}, spec: {hardware: {hostname: first, cpu: {arch: aarch64}}}}
  - apply: {kind: HardwareData, metadata: {name: not-yet}, spec: {hardware: {hostname: late, cpu: {arch: aarch64}}}}
  - settle: {}
  - expect: {host: by-annotation, status: {hardware: {hostname: corrected}}}
  - expect: {host: inspected, event: RemoveAnnotation, has: {metadata: {annotations: {inspect.metal3.io/hardwaredetails: null}}, status: {hardware: {ramMebibytes: 1024}}}}
  - expect: {host: by-spec, state: available, has: {spec: {architecture: x86_64}, status: {hardware: {hostname: first}}}}
  - expect: {host: not-yet, has: {spec: {architecture: aarch64}, status: {hardware: {hostname: early}}}}
  - expect: {target: inspect, at_most: 1}

  # The API server would refuse a status with this VLAN.
  - annotate: {host: by-annotation, with: {inspect.metal3.io/hardwaredetails: '{"hostname": "bad", "nics": [{}, {"vlans": [{"id": 4095}]}]}'}}
  - patch: {host: by-annotation, spec: {online: false}}
  - settle: {}
  - expect: {server: by-annotation, power: "off", pyrite_only: true}
  - expect:
      host: by-annotation
      has: {metadata: {annotations: {inspect.metal3.io/hardwaredetails: "?*"}}, status: {hardware: {hostname: corrected}, conditions: [{type: InvalidAnnotation, message: "*hardwaredetails*nics[1]*"}]}}
      pyrite_only: true

  # An inspection that runs is seen to its end. One that has failed is not tried again.
  - rule: {name: hold, when: {node: running, state: inspect wait}, then: {pause: true}}
  - rule: {when: {node: failing, state: inspect wait}, then: {fail: timeout}}
  - host: {name: running}
  - host: {name: failing}
  - wait: {host: failing, status: {errorType: inspection error}}
  - wait: {node: running, state: inspect wait}
  - annotate: {host: running, with: {inspect.metal3.io: disabled}}
  - patch: {host: failing, spec: {inspectionMode: disabled}}
  - wait: {host: failing, state: available, event: InspectionSkipped}
  - expect: {host: running, state: inspecting, pyrite_only: true}
  - unrule: hold
  - wait: {host: running, state: available}
