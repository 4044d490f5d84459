name: agent-token-is-rotated
description: Ironic shows a token in the agent's settings as stars. A new one reaches it all the same, and is sent only once.
operator: {build_preprov_image: true}
steps:
  - host: {name: worker-0, spec: {architecture: x86_64}}
  - wait: {kind: PreprovisioningImage, name: worker-0, gone: false}
  - patch:
      kind: PreprovisioningImage
      name: worker-0
      status:
        architecture: x86_64
        format: initrd
        kernelUrl: http://images.test/built.kernel
        imageUrl: http://images.test/built.initrd
        extraKernelParams: token=first console=ttyS0
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  - wait: {host: worker-0, state: available}
  - settle: {}
  - expect:
      node: worker-0
      has:
        driver_info:
          deploy_kernel: http://images.test/built.kernel
          deploy_ramdisk: http://images.test/built.initrd
          kernel_append_params: "%default% token=* console=ttyS0"

  - mark: {}
  - patch: {host: worker-0, metadata: {labels: {rack: one}}}
  - settle: {}
  - expect: {method: PATCH, at_most: 0, pyrite_only: true}
  - patch: {kind: PreprovisioningImage, name: worker-0, status: {extraKernelParams: token=second console=ttyS0}}
  - settle: {}
  - expect: {method: PATCH, count: 1, at_most: 1, pyrite_only: true}

  # The visible part of such a value is kept in step too.
  - request: {method: PATCH, path: /v1/nodes/default~worker-0, body: [{op: add, path: /driver_info/kernel_append_params, value: "%default% token=other quiet"}]}
  - crash: operator
  - wait: {node: worker-0, has: {driver_info: {kernel_append_params: "%default% token=* console=ttyS0"}}}

  - patch: {kind: PreprovisioningImage, name: worker-0, status: {extraKernelParams: null}}
  - settle: {}
  - expect: {node: worker-0, has: {driver_info: {kernel_append_params: null}, extra: {pyrite_masked_settings: null}}, pyrite_only: true}
