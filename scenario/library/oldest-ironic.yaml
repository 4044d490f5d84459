name: oldest-ironic
description: API 1.89 is enough to provision a host. What needs a newer one is an error that names the version.
ironic: {max_version: "1.89"}
steps:
  - host: {name: worker-0, image: true, virtual_media: true, server: {health: Warning}}
  - wait: {host: worker-0, state: provisioned}
  - expect: {host: worker-0, status: {conditions: [{type: Healthy, status: Unknown}]}}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data-1.iso}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {kind: DataImage, name: worker-0, has: {status: {error: {message: "*1.93*"}}}, pyrite_only: true}
  - delete: {kind: DataImage, name: worker-0}
  - wait: {server: worker-0, power: "on"}

  - patch: {host: worker-0, spec: {disablePowerOff: true}}
  - wait: {host: worker-0, status: {errorMessage: "*1.95*"}, pyrite_only: true}
  - patch: {host: worker-0, spec: {disablePowerOff: false}}
  - wait: {host: worker-0, status: {operationalStatus: OK}}

  # It cannot abort a deployment, and each forced detach warns of that.
  - rule: {when: {node: worker-1, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-1, image: true}
  - wait: {node: worker-1, state: wait call-back}
  - annotate: {host: worker-1, with: &force {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-1, status: {operationalStatus: detached}}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {node: worker-1, state: wait call-back}
  - annotate: {host: worker-1, with: *force}
  - wait: {kind: Event, has: {reason: DetachFallback}, count: 2, pyrite_only: true}
