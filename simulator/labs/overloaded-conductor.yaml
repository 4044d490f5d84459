# Slow replies, long locks, one verb in five refused with 503, and two deployments at a time
nodes: 10
max_concurrent_deploy: 2
max_concurrent_clean: 2
durations:
  conductor: 5s
  # The lock outlives the change of state, so a prompt client gets 409.
  unlock: 2s
rules:
  - {name: slow-replies, when: {path: /v1/nodes*}, then: {delay: 1s}}
  - {name: no-free-worker, when: {method: PUT, path: /v1/nodes/*/states/*}, then: {status: 503}, probability: 0.2}
