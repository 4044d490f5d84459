name: oci-login-forms
description: A registry's login is found in each form that Docker writes, and no other registry's is taken for it.
steps:
  - apply:
      kind: Secret
      metadata: {name: pull}
      type: kubernetes.io/dockerconfigjson
      stringData:
        .dockerconfigjson: >-
          {"auths": {"https://url.test:5000/v2/": {"auth": "dTpw"}, "https://index.hub.test/v1/": {"auth": "dTpw"},
          "index.near.test": {"auth": "dTpw"}, "https://twice.test": {}, "twice.test": {"auth": "dTpw"},
          "half.test": {"username": "u", "password": ""}, "token.test": {"auth": "dG9rZW4="}}}
  - apply: {kind: Secret, metadata: {name: old}, type: kubernetes.io/dockercfg, stringData: {.dockercfg: '{"images.test": {"auth": "dTpw"}}'}}
  - apply: {kind: Secret, metadata: {name: opaque}, stringData: {.dockerconfigjson: '{"auths": {"images.test": {"auth": "dTpw"}}}'}}
  - host: {name: by-url, spec: {image: {url: "oci://url.test:5000/os:1", ociAuthSecretName: pull}}}
  - host: {name: hub, spec: {image: {url: "oci://registry-1.hub.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: twice, spec: {image: {url: "oci://twice.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: old, spec: {image: {url: "oci://images.test/os:1", ociAuthSecretName: old}}}
  - host: {name: http, image: true, spec: {image: {ociAuthSecretName: old}}}
  - host: {name: other-port, spec: {image: {url: "oci://url.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: near, spec: {image: {url: "oci://near.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: half, spec: {image: {url: "oci://half.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: token, spec: {image: {url: "oci://token.test/os:1", ociAuthSecretName: pull}}}
  - host: {name: opaque, spec: {image: {url: "oci://images.test/os:1", ociAuthSecretName: opaque}}}
  - settle: {}
  - expect: {node: by-url, state: active, has: &login {instance_info: {image_pull_secret: "?*"}}}
  - expect: {node: hub, state: active, has: *login}
  - expect: {node: twice, state: active, has: *login}
  - expect: {node: old, state: active, has: *login}
  - expect: {node: http, state: active, has: {instance_info: {image_pull_secret: null}}}
  - expect: {host: other-port, status: {errorMessage: "*no login for url.test*"}, pyrite_only: true}
  - expect: {host: near, status: {errorType: provisioning error}, event: ImageAuthParseError}
  - expect: {host: half, status: &unusable {errorMessage: "*no usable login*"}, pyrite_only: true}
  - expect: {host: token, status: *unusable, pyrite_only: true}
  - expect: {host: opaque, status: {errorType: provisioning error}, event: ImageAuthFormatUnsupported}
