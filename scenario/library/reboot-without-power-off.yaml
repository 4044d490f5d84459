name: reboot-without-power-off
description: A host with `disablePowerOff` is rebooted in one request, and is left on when it is deleted.
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true, disablePowerOff: true}}
  - wait: {host: worker-0, status: {provisioning: {state: externally provisioned}, poweredOn: true}}
  - never: {node: worker-0, target: power off}
  - never: {node: worker-0, target: soft power off}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - settle: {}
  - expect: {node: worker-0, target: rebooting, count: 1, at_most: 1}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "on"}
