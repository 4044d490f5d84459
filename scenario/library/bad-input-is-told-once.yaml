name: bad-input-is-told-once
description: Input that cannot work is reported once, the message follows each edit, and the host goes on as soon as it is right.
steps:
  - host: {name: worker-0, image: true, spec: {userData: {name: first}}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, errorType: provisioning error, errorMessage: "*first*"}, pyrite_only: true}
  - settle: {}
  - mark: {}
  - advance: 10m
  - expect: {host: worker-0, unchanged: true, status: {errorCount: 1}, pyrite_only: true}
  - expect: {kind: Event, has: {reason: ProvisioningError, message: "*first*"}, count: 1, at_most: 1, pyrite_only: true}
  - patch: {host: worker-0, spec: {userData: {name: second}}}
  - wait: {host: worker-0, status: {errorMessage: "*second*"}}
  - wait: {kind: Event, has: {reason: ProvisioningError, message: "*second*"}}
  - expect: {host: worker-0, status: {errorCount: 2}, pyrite_only: true}
  - expect: {server: worker-0, counters: {wipes: 0}, pyrite_only: true}
  - apply: {kind: Secret, metadata: {name: second}, stringData: {userData: "#cloud-config"}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, errorType: null, errorCount: 0}}

  # The status of a host in mid-deletion is carried to one that nobody has deleted.
  - delete: {host: worker-0}
  - wait: {host: worker-0, state: powering off before delete}
  - put_back: {host: worker-0, with_status: true}
  - settle: {}
  - expect: {host: worker-0, status: {errorType: registration error, errorMessage: "*not been deleted*", errorCount: 1}, pyrite_only: true}
  - expect: {node: worker-0, gone: false, pyrite_only: true}
