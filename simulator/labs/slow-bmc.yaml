# BMCs that take 20 seconds to switch the power, and fail one change in ten
nodes: 3
durations:
  verify: 10s
  power: 20s
  agent_boot: 30s
  bios.apply_configuration: 1m
  bios.factory_reset: 1m
  firmware.update: 2m
rules:
  - {name: bmc-fails-on, when: {power: "on"}, then: {fail: the BMC timed out}, probability: 0.1}
  - {name: bmc-fails-off, when: {power: "off"}, then: {fail: the BMC timed out}, probability: 0.1}
  # These routes answer only once the BMC has.
  - {name: slow-management, when: {path: /v1/nodes/*/management/*}, then: {delay: 8s}}
