name: progress-names-the-step
description: Progressing names the state and the step of a busy node, and says so when Ironic has been away for a minute.
ironic: {durations: {unlock: 2s}}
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

  # Each step has its own time, which lasts. A state that began unseen has Ironic's.
  - rule: {name: boot, when: {step: deploy.prepare_instance_boot}, then: {pause: true}}
  - rule: {name: agent, when: {step: deploy.tear_down_agent}, then: {pause: true}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - unrule: slow
  - advance: 1h
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*prepare_instance_boot*since 2030-01-01T00:*"}]}, pyrite_only: true}
  - unrule: boot
  - wait: &second {host: w, status: {conditions: [{type: Progressing, message: "*tear_down_agent*since 2030-01-01T01:*"}]}, pyrite_only: true}
  - advance: 1h
  - annotate: {host: w, with: {inspect.metal3.io: "no"}}
  - settle: {}
  - expect: *second
  - unrule: agent
  - wait: {host: w, state: provisioned}

  # A lock that outlives the work is not worth a new message.
  - settle: {}
  - never: {host: w, status: {conditions: [{type: Progressing, message: "*inspect.metal3.io*inspect.metal3.io*"}]}}
  - restart: {database: lose}
  - wait: {node: w, state: manageable}
  - advance: 1s
  - expect: {host: w, status: {conditions: [{type: Progressing, message: "*finish verification*"}]}, pyrite_only: true}
