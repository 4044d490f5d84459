name: bad-config-drive
description: Config-drive data that cannot be read is an error that names its field, and nothing is deployed until it is right.
steps:
  - apply: {kind: Secret, metadata: {name: data}, stringData: {networkData: "links: [unclosed", metaData: "- a list"}}
  - apply: {kind: Secret, metadata: {name: binary}, data: {userData: /w==}}
  - host: {name: keyless, image: true, spec: {userData: {name: data}}}
  - host: {name: network, image: true, spec: {networkData: {name: data}}}
  - host: {name: meta, image: true, spec: {metaData: {name: data}}}
  - host: {name: binary, image: true, spec: {userData: {name: binary}}}
  - host: {name: foreign, image: true, spec: {userData: {name: data, namespace: lab}}}
  - host: {name: misnamed, image: true, spec: {userData: {name: lab/data}}}
  - settle: {}
  - expect: {host: keyless, status: {errorType: provisioning error, errorMessage: "spec.userData*no key*"}, pyrite_only: true}
  - expect: {host: network, status: {errorType: provisioning error, errorMessage: "spec.networkData*"}, pyrite_only: true}
  - expect: {host: meta, status: {errorType: provisioning error, errorMessage: "spec.metaData*"}, pyrite_only: true}
  - expect: {host: binary, status: {errorType: provisioning error, errorMessage: "spec.userData*UTF-8*"}, pyrite_only: true}
  - expect: {host: foreign, status: {errorType: provisioning error, errorMessage: "spec.userData*namespace*"}, pyrite_only: true}
  - expect: {host: misnamed, status: {errorType: provisioning error, errorMessage: "spec.userData*not the name*"}, pyrite_only: true}
  - expect: {target: active, at_most: 0, pyrite_only: true}

  - patch: {kind: Secret, name: data, stringData: {userData: "#cloud-config", networkData: "links: []", metaData: "rack: one"}}
  - wait: {host: keyless, state: provisioned}
  - wait: {host: network, state: provisioned}
  - wait: {host: meta, state: provisioned}
  - patch: {host: foreign, spec: {userData: {namespace: default}}}
  - wait: {host: foreign, state: provisioned}
