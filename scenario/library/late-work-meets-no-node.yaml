name: late-work-meets-no-node
description: A request to deploy that was given up never reaches a free server, even if the status or Ironic's database has gone back.
steps:
  # The record of the request goes with the status, but the node shows that it was made ready for one.
  - trap: {request: active, then: fail-in-flight, by: 2h}
  - host: {name: w, image: true}
  - wait: {trapped: true}
  - patch: {host: w, spec: {image: null}}
  - put_back: {host: w}
  - advance: 3h
  - expect: {server: w, image: false, counters: {deploys: 0}}

  # So does a node that the status no longer names, whatever this operator has had an answer to.
  - rule: {name: busy, when: {target: active}, then: {status: 409}}
  - patch: {host: w, spec: {image: &image {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {rule: busy}
  - mark: {}
  - patch: {host: w, spec: {image: null}, status: {provisioning: {ID: 6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41}}}
  - unrule: busy
  - wait: {host: w, state: available}
  - expect: {method: POST, path: /v1/nodes, count: 1}

  # The backup has the node as the request was meant to meet it.
  - trap: {request: active, then: fail-in-flight, by: 2h}
  - patch: {host: w, spec: {image: *image}}
  - wait: {trapped: true}
  - backup: ironic
  - wait: {host: w, state: provisioned}
  - restore: ironic
  - advance: 3h
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
  - expect: {server: w, image: true, counters: {deploys: 1}}

  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {node: w, state: active}

  # A power-off cannot harm an empty server, so this node stays to show what has happened.
  - trap: {request: power, then: fail-in-flight, by: 2h}
  - patch: {host: w, spec: {online: false}}
  - wait: {host: w, status: {poweredOn: false}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - advance: 10m
  - expect: {node: w, state: available}
