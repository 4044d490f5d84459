name: unbuilt-agent-image-is-deleted
description: An agent image that is deleted before it is built is made anew.
ironic: {timing: realistic}
operator: {agent_images: true, build_preprov_image: true}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {host: worker-0, status: {provisioning: {state: registering}}}}
  - watch: stall
  - settle: {}
  - delete: {name: worker-0, kind: PreprovisioningImage}
  - expect: {kept: P7}
