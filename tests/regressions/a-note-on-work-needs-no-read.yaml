description: The watcher's view of a busy node is enough to say what the host waits for.
steps:
  - rule: {when: {step: deploy.write_image}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - settle: {}
  - mark: {}
  - patch: {host: worker-0, metadata: {labels: {rack: one}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: worker-0, status: {conditions: [{type: Progressing, message: "*will detach*"}]}}
  - settle: {}
  - expect: {node: worker-0, method: GET, at_most: 1}
