name: node-has-leftovers
description: What another client has left on a node gives way to the host's deployment, but for settings that the host has no say in.
steps:
  - host: {name: used}
  - host: {name: tuned}
  - host: {name: custom}
  - host: {name: unfit}
  - settle: {}
  - request:
      method: PATCH
      path: /v1/nodes/default~used
      body:
        - {op: add, path: /instance_uuid, value: 6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f40}
        - {op: add, path: /instance_info, value: {kernel: http://images.test/old.kernel}}
  - request:
      method: PATCH
      path: /v1/nodes/default~tuned
      body:
        - {op: add, path: /instance_info, value: {display_name: db, image_source: "http://images.test/os-1.qcow2?token=old", image_pull_secret: old}}
  - request: {method: PATCH, path: /v1/nodes/default~unfit, body: [{op: add, path: /instance_info/image_download_source, value: pigeon}]}
  - mark: {}
  - patch: {host: used, spec: {image: &image {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - patch: {host: tuned, spec: {image: {url: "http://images.test/os-1.qcow2?token=new", checksum: http://images.test/os-1.sha256}}}
  - patch: {host: custom, spec: {image: *image, customDeploy: {method: install_coreos}}}
  - patch: {host: unfit, spec: {image: *image}}
  - wait: {host: unfit, status: {errorType: provisioning error, errorMessage: "*image_download_source*"}}
  - expect: {node: unfit, target: active, at_most: 0}
  - patch: {host: unfit, spec: {image: null}}
  - settle: {}
  - expect: {node: unfit, state: available, has: {instance_uuid: null, instance_info: {image_source: null}}, pyrite_only: true}
  - expect: {node: used, state: active, has: {instance_info: {kernel: null}}, pyrite_only: true}
  - expect: {node: tuned, state: active, has: {instance_info: {display_name: db, image_pull_secret: null}}}
  - expect: {node: tuned, method: PATCH, at_most: 1, pyrite_only: true}
  # Ironic shows both tokens as stars.
  - expect: {server: tuned, image: "http://images.test/os-1.qcow2?token=new"}
  - expect: {node: custom, state: active, has: {instance_info: {image_checksum: null, image_os_hash_value: http://images.test/os-1.sha256}}}
