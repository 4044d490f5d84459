name: host-says-what-ironic-does
description: While Ironic works on a node, for the host or for another client, the host waits and says for what.
ironic: {timing: realistic, agent_rescue: true}
steps:
  - host: {name: worker-0, image: true}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish verification*in `verifying` since*"}]}, pyrite_only: true}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish inspection*"}]}, pyrite_only: true}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish cleaning*"}]}, pyrite_only: true}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish deployment*"}]}, pyrite_only: true}
  - wait: {host: worker-0, state: provisioned}
  - restart: {database: lose}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish adoption*"}]}, pyrite_only: true}
  - settle: {}

  - rule: {name: rescue, when: {node: worker-0, state: rescue wait}, then: {pause: true}}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {}}
  - request: {method: PATCH, path: /v1/nodes/default~worker-0, body: [{op: add, path: /rescue_interface, value: agent}]}
  - request: {method: DELETE, path: /v1/nodes/default~worker-0/maintenance}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/states/provision, body: {target: rescue, rescue_password: sample}}
  - wait: {rule: rescue}
  - patch: {host: worker-0, spec: {image: null}}
  - advance: 5m
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish rescue*"}]}, pyrite_only: true}
  - expect: {node: worker-0, target: deleted, at_most: 0}
  - unrule: rescue
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*finish teardown*"}]}, pyrite_only: true}
  - wait: {host: worker-0, state: available}
  - settle: {}
  - rule: {when: {node: worker-0, power: "off"}, then: {delay: 1m}}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*power change*"}]}, pyrite_only: true}
