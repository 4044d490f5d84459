name: edit-meets-a-stale-view
description: The last poll is enough to say what a host waits for. Any other change of its status rests on a fresh read of the node.
steps:
  - rule: {name: slow, when: {step: deploy.write_image}, then: {pause: true}}
  - host: {name: w, image: true}
  - settle: {}

  # From here on the polls get no answer.
  - rule: {name: list, when: {method: GET, path: /v1/nodes}, then: {pause: true}}
  - rule: {name: poll, when: {method: GET, path: "/v1/nodes/*"}, then: {pause: true}, times: 1}
  - advance: 2s
  - mark: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*will detach*"}]}, pyrite_only: true}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - advance: 1s
  - expect: {node: w, method: GET, at_most: 1, pyrite_only: true}

  # The deployment ends unseen.
  - unrule: slow
  - advance: 5s
  - patch: {host: w, spec: {description: in rack 1}}
  - advance: 2s
  - expect: {host: w, state: provisioned, pyrite_only: true}
  - unrule: list
  - unrule: poll
