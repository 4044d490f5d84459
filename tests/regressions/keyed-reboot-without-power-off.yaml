name: keyed-reboot-without-power-off
description: >-
  The operator does as documented, so no promise is broken.
steps:
  - host: {name: worker-0, image: true, spec: {disablePowerOff: true}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io/fence: ""}}
  - settle: {}
  - crash: operator
  - settle: {}
  - expect: {method: PUT, path: "*/states/power", target: soft rebooting, count: 1, at_most: 1}
