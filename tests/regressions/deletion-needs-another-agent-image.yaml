name: deletion-needs-another-agent-image
description: A deleted host whose BMC can no longer boot its agent image has another built.
ironic: {timing: realistic}
operator: {agent_images: true, build_preprov_image: true}
steps:
  - host: {name: worker-0, image: true, virtual_media: true}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  - delete: {host: worker-0}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0", credentialsName: worker-0-bmc}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {host: worker-0, gone: true}
