name: ironic-says-no
description: A refusal by Ironic is the host's error. A conflict or a breakdown is not, and only a breakdown leaves a request's fate in doubt.
steps:
  - rule: {name: refuse, when: {node: refused, target: active}, then: {status: 400}}
  - rule: {name: forbid, when: {node: forbidden, method: PATCH}, then: {status: 403}}
  - rule: {when: {node: busy, target: inspect}, then: {status: 409}, times: 2}
  - rule: {when: {node: missed, target: inspect}, then: {status: 404}, times: 1}
  - rule: {when: {node: broken, target: inspect}, then: {status: 500}, times: 1}
  - host: {name: refused, image: true}
  - host: {name: forbidden, image: true}
  - host: {name: busy, image: true}
  - host: {name: missed, image: true}
  - host: {name: broken, image: true}
  - never: {host: busy, status: {operationalStatus: error}}
  - never: {host: broken, status: {operationalStatus: error}}
  - never: {host: busy, event: NodeReplaced}
  - never: {host: missed, event: NodeReplaced}
  - never: {host: refused, event: NodeReplaced}
  - advance: 50s
  - expect: {host: refused, status: {errorType: provisioning error, errorMessage: "*refused*active*"}, pyrite_only: true}
  - expect: {host: forbidden, status: {operationalStatus: error, errorMessage: "*refused*patch*instance_info*"}, pyrite_only: true}
  - expect: {node: refused, target: active, at_most: 1, pyrite_only: true}
  - expect: {host: broken, event: NodeReplaced, pyrite_only: true}
  - unrule: refuse
  - unrule: forbid
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned}, operationalStatus: OK}}, count: 5}

  # A look-up that is turned down does not show that there is no node.
  - mark: {}
  - rule: {name: policy, when: {method: GET, path: "/v1/nodes/default~*"}, then: {status: 403}}
  - host: {name: newcomer}
  - advance: 2m
  - expect: {method: POST, path: /v1/nodes, at_most: 0}
  - unrule: policy
  - rule: {name: login, when: {method: POST, path: /v1/nodes}, then: {status: 401}}
  - advance: 5m
  - expect: {host: newcomer, status: {errorType: null, conditions: [{type: Progressing, message: "*Waiting for Ironic*"}]}, pyrite_only: true}
  - unrule: login
  - wait: {host: newcomer, state: available}
