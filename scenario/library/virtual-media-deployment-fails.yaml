name: virtual-media-deployment-fails
description: A deployment by virtual media that fails is reported, although Ironic clears its `last_error`.
steps:
  - rule: {when: {node: worker-0, step: write_image}, then: {fail: disk full}, times: 1}
  - host: {name: worker-0, image: true, virtual_media: true}
  - wait: {host: worker-0, status: {errorType: provisioning error, errorMessage: "?*"}}
  - expect: {host: worker-0, status: {errorMessage: "Deployment failed*"}, pyrite_only: true}
  - wait: {host: worker-0, event: ProvisioningError}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, deleted, active]}
