name: config-drive
description: A server finds its user data, network data and metadata on its config drive, under the host's names unless others are given.
steps:
  - apply: {kind: Secret, metadata: {name: agent-network}, stringData: {networkData: '{"links": [], "networks": [], "services": [{"type": "dns", "address": "192.0.2.1"}]}'}}
  - apply:
      kind: Secret
      metadata: {name: all}
      stringData: {userData: "#cloud-config", networkData: "services: [{type: dns, address: 192.0.2.2}]", metaData: "local-hostname: web\nrack: one", value: unused}
  - apply: {kind: Secret, metadata: {name: windows}, stringData: {value: "\uFEFF#cloud-config"}}
  - apply: {kind: Secret, metadata: {name: generic}, stringData: {value: "rack: two"}}
  - apply: {kind: Secret, metadata: {name: blank}, stringData: {userData: ""}}
  - apply: {kind: Secret, metadata: {name: empty}, stringData: {networkData: "{}"}}
  - host: {name: bare, image: true}
  - host: {name: full, image: true, spec: {userData: {name: all}, networkData: {name: all, namespace: default}, metaData: {name: all}, preprovisioningNetworkDataName: agent-network}}
  - host: {name: by-value, image: true, spec: {userData: {name: windows}, networkData: {name: generic}, metaData: {name: generic}}}
  - host: {name: as-the-agent, image: true, spec: {preprovisioningNetworkDataName: agent-network}}
  - host: {name: keyless, image: true, spec: {userData: {name: blank}, networkData: {name: blank}}}
  - host: {name: no-network, image: true, spec: {networkData: {name: empty}}}
  # A live ISO has no config drive, so nothing is missing.
  - host: {name: live, virtual_media: true, spec: {image: {url: http://images.test/live.iso, format: live-iso}, userData: {name: absent}}}
  - settle: {}
  - expect:
      server: bare
      has: {config_drive: {user_data: null, network_data: null, meta_data: {name: bare, metal3-name: bare, local-hostname: bare, local_hostname: bare, metal3-namespace: default, uuid: "?*"}}}
  - expect:
      server: full
      has: {config_drive: {user_data: "#cloud-config", network_data: {services: [{address: 192.0.2.2}]}, meta_data: {name: full, local-hostname: web, rack: one}}}
  - expect: {server: by-value, has: {config_drive: {user_data: "*#cloud-config", network_data: {rack: two}, meta_data: {rack: two}}}}
  - expect: {server: by-value, has: {config_drive: {user_data: "#cloud-config"}}, pyrite_only: true}
  - expect: {server: as-the-agent, has: {config_drive: {network_data: {services: [{address: 192.0.2.1}]}}}}
  - expect: {server: keyless, image: true, has: {config_drive: {user_data: null, network_data: null}}}
  - expect: {server: no-network, image: true, has: {config_drive: {network_data: null}}, pyrite_only: true}
  - expect: {server: live, booted_from: iso, has: {config_drive: null}, pyrite_only: true}

  # Only what a cleaning needs is kept for the host, and only the BMC's login goes with it.
  - expect: {kind: Secret, name: all, has: {metadata: {labels: {environment.metal3.io: baremetal}, finalizers: [], ownerReferences: []}}}
  - expect: {kind: Secret, name: agent-network, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret], ownerReferences: []}}}
  - expect: {kind: Secret, name: full-bmc, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret], ownerReferences: [{name: full}]}}}
