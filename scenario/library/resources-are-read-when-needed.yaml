name: resources-are-read-when-needed
description: A host's resources come from the cache. The API server is asked only where a lagging watch would matter.
steps:
  - host: {name: w, virtual_media: true}
  - settle: {}
  - trap: {request: read-object, then: delay-reply, by: 1s}
  - patch: {host: w, spec: {online: false}}
  - settle: {}
  - expect: {trapped: false}

  # Before a deployment is the last chance to notice a change of firmware.
  - patch: {host: w, spec: {online: true, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: w, state: provisioned}

  # What the operator has just made is not made again, although the watch has not brought it.
  - rule: {name: slow, when: {node: v, state: verifying}, then: {pause: true}}
  - host: {name: v}
  - settle: {}
  - watch: stall
  - unrule: slow
  - wait: {kind: HostFirmwareComponents, name: v, has: {status: {components: [{component: bios}]}}}
  - trap: {request: write-object, kind: HostFirmwareSettings, then: delay-reply, by: 1s}
  - advance: 10s
  - expect: {trapped: false}
  - watch: resume
  - patch: {kind: HostFirmwareSettings, name: v, spec: {settings: {LogicalProc: Disabled}}}
  - wait: {server: v, has: {bios: {LogicalProc: Disabled}}}
