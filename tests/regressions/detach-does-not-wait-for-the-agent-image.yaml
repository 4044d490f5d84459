name: detach-does-not-wait-for-the-agent-image
description: Nothing builds the image that the inspection needs.
operator: {build_preprov_image: true}
steps:
  - host: {name: w}
  - advance: 10m
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - advance: 1h
  - expect: {host: w, status: {operationalStatus: detached}}
