name: misspelt-status-annotation
description: A status annotation with no state and unknown keys does not pass for a new host.
steps:
  - host: {name: w, image: true, annotations: {baremetalhost.metal3.io/status: '{"status":{"provisioning":{"state":"provisioned"}}}'}}
  - never: {node: w, target: provide}
