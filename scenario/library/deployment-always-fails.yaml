name: deployment-always-fails
description: An image that never deploys is tried five times. Then the host rests until it gets another.
steps:
  - rule: {name: full, when: {node: worker-0, step: write_image}, then: {fail: disk full}}
  - host: {name: worker-0, image: true}
  - wait:
      host: worker-0
      status: {provisioning: {state: available}, errorType: provisioning error, provisioningFailCount: 5}
  - advance: 24h
  - expect:
      host: worker-0
      status: {provisioning: {state: available}, errorType: provisioning error, provisioningFailCount: 5}
  - expect:
      node: worker-0
      verbs: [manage, inspect, provide, active, deleted, active, deleted, active, deleted, active, deleted, active, deleted]
  - expect: {host: worker-0, status: {errorMessage: "*5 times*limit*", errorCount: 1}, pyrite_only: true}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, status: {poweredOn: false, provisioningFailCount: 5}}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {host: worker-0, status: {poweredOn: true, provisioningFailCount: 5, errorType: provisioning error}}

  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioningFailCount: 0, operationalStatus: OK}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, errorType: provisioning error, provisioningFailCount: 5}}

  - unrule: full
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-2.qcow2}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioning}, provisioningFailCount: 0}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - expect: {server: worker-0, image: http://images.test/os-2.qcow2}
