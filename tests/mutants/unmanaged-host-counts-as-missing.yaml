steps:
  - host: {name: w, spec: {bmc: null, consumerRef: {apiVersion: pyrite.dev/v1alpha1, kind: Machine, namespace: default, name: m}}}
  - wait: {host: w, state: unmanaged}
  - apply: {kind: Machine, metadata: {name: m, annotations: {metal3.io/BareMetalHost: default/w}}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - expect: {kept: P10}
