name: delete-while-ironic-is-down
description: A deletion waits for Ironic to come back, says so, and then cleans the server.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - restart: {database: lose, down_for: 2h}
  - delete: {host: worker-0}
  # A restart of Ironic is not worth a word.
  - advance: 50s
  - expect: {kind: BareMetalHost, has: {status: {conditions: [{type: Progressing, message: "*not answer*"}]}}, at_most: 0}
  - advance: 2m
  - expect: {host: worker-0, status: {conditions: [{type: Progressing, message: "*Ironic*not answer*"}]}, pyrite_only: true}
  - mark: {}
  - advance: 1h
  - expect: {host: worker-0, unchanged: true}
  - expect: {host: worker-0, status: {errorCount: 0, conditions: [{type: Progressing, message: "*Ironic*"}]}, pyrite_only: true}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: false}
