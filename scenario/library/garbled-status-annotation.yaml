name: garbled-status-annotation
description: A host whose status annotation makes no sense is left alone until it is corrected, since its server may be in use.
steps:
  - host:
      name: worker-0
      image: true
      server: {power: "on", image: http://images.test/os-1.qcow2}
      annotations: {baremetalhost.metal3.io/status: '{"provisioning": {"state": 7}}'}
  - host: {name: empty, annotations: {baremetalhost.metal3.io/status: ""}}
  - host: {name: wrapped, annotations: {baremetalhost.metal3.io/status: '{"status": {"provisioning": {"state": "provisioned"}}}'}}
  - host: {name: stateless, annotations: {baremetalhost.metal3.io/status: '{"poweredOn": true}'}}
  - host: {name: bad-mac, annotations: {baremetalhost.metal3.io/status: '{"provisioning": {"state": "available"}, "hardware": {"nics": [{"mac": "x"}]}}'}}
  - host: {name: hardware-only, spec: {inspectionMode: disabled}, annotations: {baremetalhost.metal3.io/status: '{"hardware": {"hostname": "known"}}'}}
  - settle: {}
  - expect: {kind: Event, has: {type: Warning, reason: InvalidAnnotationValue}, count: 5, at_most: 5, pyrite_only: true}
  - expect: {kind: Event, has: {involvedObject: {name: worker-0}, message: "*left alone*provisioning.state*"}, pyrite_only: true}
  - expect: {kind: Event, has: {involvedObject: {name: wrapped}, message: "*unknown key status*"}, pyrite_only: true}
  - expect: {kind: Event, has: {involvedObject: {name: stateless}, message: "*neither*"}, pyrite_only: true}
  - expect: {kind: Event, has: {involvedObject: {name: bad-mac}, message: "*nics[0]*"}, pyrite_only: true}
  - expect: {method: POST, path: /v1/nodes, at_most: 1, pyrite_only: true}
  - expect: {host: hardware-only, state: available, status: {hardware: {hostname: known}}}

  # A newer operator may have written keys that this one does not know.
  - annotate:
      host: worker-0
      with:
        baremetalhost.metal3.io/status: >-
          {"operationalStatus": "OK", "poweredOn": true, "novelty": 1, "hardware": {"hostname": "carried"}, "provisioning": {"state": "provisioned",
          "image": {"url": "http://images.test/os-1.qcow2", "checksum": "http://images.test/os-1.sha256"}}}
  - wait: {node: worker-0, state: active, verbs: [manage, adopt]}
  - expect: {host: worker-0, state: provisioned, status: {hardware: {hostname: carried}}}

  # A host that has a status keeps it.
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/status: '{"provisioning": {"state": "available"}}'}}
  - never: {host: worker-0, state: available}
  - wait: {host: worker-0, has: {metadata: {annotations: {baremetalhost.metal3.io/status: null}}}}
  - settle: {}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 0, deploys: 0}}
