name: oci-login
description: An OCI image is pulled with the login for its registry. A Secret that has none is an error, and deploys nothing.
steps:
  - apply:
      kind: Secret
      metadata: {name: pull}
      type: kubernetes.io/dockerconfigjson
      stringData: {.dockerconfigjson: '{"auths": {"other.test": {"username": "robot", "password": "sample"}}}'}
  - host: {name: worker-0, spec: {image: {url: oci://images.test/os:1, ociAuthSecretName: pull}}}
  - wait: {host: worker-0, status: {errorType: provisioning error, errorMessage: "*pull*"}}
  - expect: {node: worker-0, target: active, at_most: 0}

  - patch:
      kind: Secret
      metadata: {name: pull}
      stringData: {.dockerconfigjson: '{"auths": {"images.test": {"username": "robot", "password": "sample"}}}'}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {node: worker-0, has: {instance_info: {image_source: oci://images.test/os:1, image_pull_secret: "?*"}}}
