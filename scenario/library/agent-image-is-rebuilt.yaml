name: agent-image-is-rebuilt
description: A host boots its agent image only once that is built for the present spec and network data, in a format that it can boot.
operator: {build_preprov_image: true}
ironic: {default_agent_image: false}
steps:
  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - host: {name: worker-0, spec: {architecture: x86_64, preprovisioningNetworkDataName: net}}
  - wait: {kind: PreprovisioningImage, name: worker-0, has: {spec: {architecture: x86_64, acceptFormats: [initrd], networkDataName: net}}}
  - never: {kind: PreprovisioningImage, name: worker-0, has: {spec: {acceptFormats: [iso]}}}
  - patch:
      kind: PreprovisioningImage
      name: worker-0
      status:
        {architecture: x86_64, format: initrd, imageUrl: http://images.test/built.initrd, kernelUrl: http://images.test/built.kernel, networkData: {name: net, version: "0"},
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: &t "2026-01-01T00:00:00Z"}]}
  - settle: {}
  - expect: &waits {node: worker-0, verbs: [manage], has: {driver_info: {deploy_ramdisk: null, deploy_iso: null}}}

  # At each step, one thing about the image is out of date.
  - patch: {host: worker-0, spec: {preprovisioningNetworkDataName: null}}
  - wait: {kind: PreprovisioningImage, name: worker-0, has: {metadata: {generation: 2}, spec: {networkDataName: null}}}
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {networkData: null}}
  - settle: {}
  - expect: *waits
  - patch:
      kind: PreprovisioningImage
      name: worker-0
      status:
        networkData: {name: net}
        conditions:
          - {type: Ready, status: "True", reason: Built, message: "", observedGeneration: 2, lastTransitionTime: *t}
          - {type: Error, status: "True", reason: BuildFailed, message: long ago, observedGeneration: 1, lastTransitionTime: *t}
  - settle: {}
  - expect: *waits
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {networkData: null, architecture: aarch64}}
  - settle: {}
  - expect: *waits
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {architecture: x86_64, format: iso}}
  - settle: {}
  - expect: *waits
  - expect: {host: worker-0, status: {operationalStatus: OK}}

  - patch: {kind: PreprovisioningImage, name: worker-0, status: {format: initrd, kernelUrl: null}}
  - wait: {host: worker-0, status: {errorType: registration error, errorMessage: "*kernelUrl*"}, pyrite_only: true}
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {kernelUrl: http://images.test/built.kernel, extraKernelParams: console=ttyS0}}
  - wait: {host: worker-0, state: available, status: {operationalStatus: OK}}
  - expect:
      node: worker-0
      has: {driver_info: {deploy_kernel: http://images.test/built.kernel, deploy_ramdisk: http://images.test/built.initrd, kernel_append_params: "%default% console=ttyS0"}}

  # An available host keeps up with its image, and the image with its labels.
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {imageUrl: http://images.test/newer.initrd, extraKernelParams: null}}
  - wait: {node: worker-0, has: {driver_info: {deploy_ramdisk: http://images.test/newer.initrd, kernel_append_params: null}}}
  - patch: {kind: BareMetalHost, metadata: {name: worker-0, labels: {rack: two}}}
  - wait: {kind: PreprovisioningImage, name: worker-0, has: {metadata: {labels: {rack: two}}}}
