name: progress-names-the-step
description: Progressing names the state and the step of a busy node, and says so when Ironic has been away for a minute.
steps:
  - rule: {name: slow, when: {step: deploy.write_image}, then: {pause: true}}
  - host: {name: w, image: true}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*has been in `*`, at the step deploy.write_image (2 of *), since 2030-*"}]}, pyrite_only: true}
  - settle: {}
  - mark: {}
  - advance: 5m
  - expect: {host: w, unchanged: true, pyrite_only: true}

  - rule: {name: down, when: {path: "/v1/*"}, then: {status: 503}}
  - advance: 55s
  - expect: {host: w, unchanged: true, pyrite_only: true}
  - advance: 20s
  - expect: {host: w, event: IronicUnreachable, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "Waiting for Ironic, which does not answer*"}]}, pyrite_only: true}
  - unrule: down
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*deploy.write_image*"}]}, pyrite_only: true}
  - unrule: slow
  - wait: {host: w, state: provisioned}
