name: ports-return-after-lost-database
description: After Ironic loses its database, a node gets a port for every inspected NIC, even without a boot MAC.
steps:
  - host:
      name: worker-0
      image: true
      virtual_media: true
      spec: {bootMACAddress: null}
      server: {nics: [{mac: "02:00:5e:00:53:11", ipv4: 192.0.2.11}, {mac: "02:00:5e:00:53:12", ipv4: 192.0.2.12}]}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - mark: {}
  - restart: {database: lose}
  - settle: {}
  - expect: {method: POST, path: /v1/ports, count: 2, at_most: 2}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt]}
  # One list shows a new operator that none is missing.
  - mark: {}
  - crash: operator
  - settle: {}
  - expect: {method: GET, path: "*/ports*", at_most: 1, pyrite_only: true}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {server: worker-0, image: false}

  # The HardwareData counts, not the status. A NIC whose address another node has gets no port.
  - host: {name: other, spec: {bootMACAddress: "02:00:5e:00:53:21"}}
  - wait: {host: other, state: available}
  - patch:
      kind: HardwareData
      name: worker-0
      spec: {hardware: {nics: [{mac: "02:00:5e:00:53:11"}, {mac: "02:00:5E:00:53:12", pxe: true}, {mac: "02:00:5e:00:53:13"}, {mac: "02:00:5e:00:53:21"}, {name: tun0}]}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - mark: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}
  - expect: {method: POST, path: /v1/ports, count: 3, at_most: 3}

  # The server boots by the port that is marked for it.
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - wait: {host: worker-0, status: {hardware: {nics: [{mac: "02:00:5e:00:53:12", pxe: true}]}}}

  # Ironic takes no port while it has a lock on the node.
  - rule: {name: hold, when: {node: worker-0, state: cleaning}, then: {pause: true}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {node: worker-0, state: cleaning}
  - mark: {}
  - patch: {host: worker-0, spec: {bootMACAddress: "02:00:5e:00:53:14"}}
  - advance: 1m
  - unrule: hold
  - wait: {host: worker-0, state: provisioned}
  - expect: {method: POST, path: /v1/ports, count: 1, at_most: 1, pyrite_only: true}

  # A change of power takes the lock too.
  - rule: {name: hold, when: {node: worker-0, power: "off"}, then: {pause: true}}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {rule: hold}
  - patch: {host: worker-0, spec: {bootMACAddress: "02:00:5e:00:53:15"}}
  - advance: 10s
  - expect: {method: POST, path: /v1/ports, at_most: 1, pyrite_only: true}
  - unrule: hold
  - wait: {host: worker-0, status: {poweredOn: false}}
  - expect: {method: POST, path: /v1/ports, count: 2, at_most: 2, pyrite_only: true}
