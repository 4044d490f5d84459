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
