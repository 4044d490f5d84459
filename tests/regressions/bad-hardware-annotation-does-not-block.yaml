name: bad-hardware-annotation-does-not-block
description: A hardware annotation that does not parse stops nothing else.
steps:
  - host: {name: w, image: true, spec: {inspectionMode: disabled}}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - annotate: {host: w, with: {inspect.metal3.io/hardwaredetails: '{', baremetalhost.metal3.io/detached: ''}}
  - wait: {host: w, status: {operationalStatus: detached}}
