name: firmware-update
description: Firmware is updated before an image is deployed, and again after a failure. An unknown component is refused.
steps:
  - apply: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: http://images.test/2.0.0.bin}]}}
  - rule: {when: {node: worker-0, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {errorType: preparation error}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioning}}}
  - expect: {server: worker-0, has: {firmware: {bios: 2.0.0, bmc: "1.00"}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait:
      kind: HostFirmwareComponents
      name: worker-0
      has:
        status:
          updates: [{component: bios, url: http://images.test/2.0.0.bin}]
          components: [{component: bios, initialVersion: 1.0.0, currentVersion: 2.0.0}, {component: bmc}]
          conditions: [{type: Valid, status: "True", reason: OK}, {type: ChangeDetected, status: "False"}]

  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: fan, url: http://images.test/2.bin}]}}
  - wait: {kind: HostFirmwareComponents, name: worker-0, has: {status: {conditions: [{type: Valid, status: "False", reason: InvalidComponent}]}}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {node: worker-0, target: clean, count: 2, at_most: 2}
