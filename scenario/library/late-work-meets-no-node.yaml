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

  # The backup has the node as the request was meant to meet it.
  - trap: {request: active, then: fail-in-flight, by: 2h}
  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {trapped: true}
  - backup: ironic
  - wait: {host: w, state: provisioned}
  - restore: ironic
  - advance: 3h
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
  - expect: {server: w, image: true, counters: {deploys: 1}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {node: w, state: active}
