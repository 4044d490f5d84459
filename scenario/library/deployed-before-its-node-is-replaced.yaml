name: deployed-before-its-node-is-replaced
description: A node is replaced with no second erase only while its server is still clean.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - rule: {when: {method: PUT, target: deleted}, then: {status: 503}, times: 1}
  - rule: {name: busy, when: {method: DELETE}, then: {status: 409}}
  - patch: {host: w, spec: {image: null}}
  - wait: {rule: busy}
  - expect: {server: w, image: false, counters: {wipes: 2}}

  - request:
      method: PATCH
      path: /v1/nodes/default~w
      body: [{op: add, path: /instance_info, value: {image_source: http://images.test/os-2.qcow2, image_checksum: http://images.test/os-2.sha256}}]
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: active}}
  - wait: {node: w, state: active}
  - unrule: busy
  - wait: {host: w, state: available}
  - expect: {server: w, image: false, counters: {wipes: 3}}
