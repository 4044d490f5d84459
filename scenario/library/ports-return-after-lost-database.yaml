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
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {server: worker-0, image: false}
