name: custom-deploy
description: A custom deploy runs its own step, is adopted after a lost database, and gives way to an image.
steps:
  - host: {name: worker-0, spec: {customDeploy: {method: install_coreos}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned, customDeploy: {method: install_coreos}}}}
  - expect: {node: worker-0, has: {deploy_interface: custom-agent}}
  - restart: {database: lose}
  - wait: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt]}
  - patch: {host: worker-0, spec: {customDeploy: null, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned, customDeploy: null, image: {url: http://images.test/os-1.qcow2}}}}
  - expect: {node: worker-0, has: {deploy_interface: direct}}
  - expect: {server: worker-0, image: http://images.test/os-1.qcow2}

  # The step decides for itself whether its image needs a checksum. Another method means another deployment.
  - host: {name: worker-1, spec: {customDeploy: {method: first}, image: {url: http://images.test/live.iso, format: live-iso}}}
  - wait: {host: worker-1, state: provisioned}
  - expect: {node: worker-1, has: {deploy_interface: custom-agent, instance_info: {image_source: http://images.test/live.iso, boot_iso: null}}}
  - patch: {host: worker-1, spec: {customDeploy: {method: second}}}
  - wait: {host: worker-1, status: {provisioning: {state: provisioned, customDeploy: {method: second}}}}
  - expect: {node: worker-1, verbs: [manage, inspect, provide, active, deleted, active]}

  # An image that is added too late for the step is not taken for deployed, not even by a detach.
  - rule: {name: hold, when: {node: worker-2, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-2, spec: {customDeploy: {method: install_coreos}}}
  - wait: {rule: hold}
  - annotate: {host: worker-2, with: {baremetalhost.metal3.io/paused: ""}}
  - unrule: hold
  - wait: {node: worker-2, state: active, unlocked: true}
  - patch: {host: worker-2, spec: {image: {url: &late http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}
  - annotate: {host: worker-2, with: {baremetalhost.metal3.io/paused: null, baremetalhost.metal3.io/detached: '{"force": true}'}}
  - wait: {host: worker-2, status: {operationalStatus: detached}}
  - annotate: {host: worker-2, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {node: worker-2, state: active, has: {instance_info: {image_source: *late}}, pyrite_only: true}
