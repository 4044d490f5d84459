name: late-reboot-of-an-unerased-free-server
description: "No breach: a late reboot meets an available server whose cleaning is off."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - patch: {host: worker-0, spec: {disablePowerOff: true, online: true}}
  - patch: {host: worker-0, spec: {automatedCleaningMode: disabled}}
  - trap: {request: power, by: "3m 20s", then: fail-in-flight}
  - settle: {}
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"force":true}'}}
  - settle: {}
  - expect: {kept: P12}
