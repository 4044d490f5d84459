name: failed-adoption-does-not-stop-fencing
description: A server that Ironic cannot adopt is still fenced, rebooted and switched, unless it may be owed a disc first.
steps:
  - host: {name: worker-0, image: true}
  - host: {name: with-disc, image: true}
  - apply: {kind: DataImage, metadata: {name: with-disc}, spec: {url: http://images.test/data-1.iso}}
  - settle: {}
  - rule: {name: refuse, when: {state: adopting}, then: {fail: no boot device}}
  - restart: {database: lose}
  - wait: {host: worker-0, event: ProvisionedRegistrationError}
  - advance: 5m
  - expect: {node: worker-0, target: power on, at_most: 0}
  - annotate: {host: worker-0, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: worker-0, power: "off"}
  - annotate: {host: worker-0, with: {reboot.metal3.io/fence: null}}
  - wait: {server: worker-0, power: "on"}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {server: worker-0, power: "on", counters: {power_offs: 3}}
  - expect: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}

  - patch: {host: with-disc, spec: {online: false}}
  - wait: {host: with-disc, status: {poweredOn: false}}
  - patch: {host: with-disc, spec: {online: true}}
  - advance: 10m
  - expect: {server: with-disc, power: "off"}
  - unrule: refuse
  - wait: {server: with-disc, power: "on"}
  - expect: {server: with-disc, has: {media: {cdrom: http://images.test/data-1.iso}}}
