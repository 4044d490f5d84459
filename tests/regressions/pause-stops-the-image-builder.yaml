name: pause-stops-the-image-builder
description: The built-in image builder writes nothing for a paused host.
ironic: {timing: realistic}
operator: {agent_images: true, build_preprov_image: true}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {host: worker-0, status: {provisioning: {state: inspecting}}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - expect: {kept: P5}
