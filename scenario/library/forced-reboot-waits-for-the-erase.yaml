name: forced-reboot-waits-for-the-erase
description: A forced reboot that holds a server off does not abort the erase of its disks, and takes effect after it.
steps:
  - rule: {name: hold, when: {node: w, state: clean wait}, then: {pause: true}}
  - host: {name: w, image: true}
  - wait: {rule: hold}
  - never: {node: w, target: abort}
  - annotate: {host: w, with: {reboot.metal3.io/fence: '{"force": true}'}}
  - settle: {}
  - unrule: hold
  - wait: {server: w, power: "off", counters: {wipes: 1, deploys: 0}, pyrite_only: true}

  - annotate: {host: w, with: {reboot.metal3.io/fence: null}}
  - wait: {host: w, state: provisioned}
