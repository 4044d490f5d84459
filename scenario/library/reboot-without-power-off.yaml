name: reboot-without-power-off
description: A host with `disablePowerOff` is rebooted in one request, and is left on when it is deleted.
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true, disablePowerOff: true}}
  - wait: {host: worker-0, status: {provisioning: {state: externally provisioned}, poweredOn: true}}
  - never: {node: worker-0, target: power off}
  - never: {node: worker-0, target: soft power off}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - settle: {}
  - expect: {node: worker-0, target: rebooting, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: PowerManagementError}, at_most: 0}

  # A soft reboot that fails is an error, and is tried again the hard way after the back-off.
  - rule: {when: {node: worker-0, power: "off"}, then: {fail: BMC timed out}, times: 1}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {errorType: power management error}}
  - advance: 55s
  - expect: {node: worker-0, target: soft rebooting, count: 1, at_most: 1}
  - expect: {node: worker-0, target: rebooting, at_most: 1}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {operationalStatus: OK}}}
  - expect: {node: worker-0, target: rebooting, count: 2, at_most: 2}

  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "on"}
