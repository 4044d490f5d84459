name: missing-user-data
description: A missing config-drive Secret is an error that names it. It deploys nothing, and holds up no deletion.
steps:
  - host: {name: worker-0, image: true, spec: {userData: {name: absent}}}
  - host: {name: patient, image: true, spec: {userData: {name: late}}}
  - wait: {host: worker-0, status: {errorMessage: spec.userData*absent*}, pyrite_only: true}
  - wait: {host: patient, status: {errorMessage: spec.userData*late*}, pyrite_only: true}
  - settle: {}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, counters: {deploys: 0}}

  - apply: {kind: Secret, metadata: {name: late, labels: {environment.metal3.io: baremetal}}, stringData: {userData: "#cloud-config"}}
  - wait: {host: patient, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - expect: {server: patient, has: {config_drive: {user_data: "#cloud-config", meta_data: {local-hostname: patient}}}}
