name: unstorable-status-annotation
description: A status annotation that the API server would refuse is reported.
steps:
  - host: {name: w, image: true, annotations: {baremetalhost.metal3.io/status: '{"provisioning":{"state":"provisioned"},"hardware":{"nics":[{"mac":"x"}]}}'}}
  - advance: 1h
  - expect: {host: w, event: InvalidAnnotationValue}
