name: agent-network-data
description: The agent gets its network settings from a Secret. Bad ones stop what boots the agent, but neither power nor a deletion.
steps:
  - host: {name: worker-0, image: true, spec: {bootMACAddress: "02:00:5e:00:53:01", preprovisioningNetworkDataName: net}}
  - wait: {host: worker-0, status: {errorType: registration error, errorMessage: "*net*"}}
  - expect: {node: worker-0, target: inspect, at_most: 0}
  - apply:
      kind: Secret
      metadata: {name: net, labels: {environment.metal3.io: baremetal}}
      stringData:
        value: &good |
          links: [{id: eth0, type: phy, ethernet_mac_address: "02:00:5e:00:53:01"}]
          networks: [{id: lab, network_id: lab, type: ipv4, link: eth0, ip_address: 192.0.2.50, netmask: 255.255.255.0, routes: []}]
          services: []
  - wait: {host: worker-0, state: provisioned, status: {hardware: {nics: [{ip: 192.0.2.50}]}}}
  - expect: {node: worker-0, has: {network_data: {networks: [{ip_address: 192.0.2.50}]}}}
  - patch: {kind: Secret, name: net, stringData: {value: '{"links": [], "networks": [], "services": [{"type": "dns", "address": "192.0.2.1"}]}'}}
  - wait: {node: worker-0, has: {network_data: {services: [{address: 192.0.2.1}]}}}

  - patch: {kind: Secret, name: net, stringData: {value: "links: [unclosed"}}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {server: worker-0, power: "off", pyrite_only: true}
  - expect: {host: worker-0, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*preprovisioningNetworkDataName*"}]}, pyrite_only: true}

  # This parses, and Ironic refuses it.
  - patch: {kind: Secret, name: net, stringData: {value: "links: 7"}}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {server: worker-0, power: "on", pyrite_only: true}
  - host: {name: new, spec: {preprovisioningNetworkDataName: net}}
  - host: {name: external, spec: {externallyProvisioned: true, preprovisioningNetworkDataName: net}}
  - wait: {host: new, status: {errorType: registration error}}
  - wait: {host: external, state: externally provisioned, pyrite_only: true}
  - expect: {node: new, target: inspect, at_most: 0}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true, pyrite_only: true}
  - expect: {server: worker-0, image: false, pyrite_only: true}

  - patch: {kind: Secret, name: net, stringData: {value: *good}}
  - host: {name: worker-1, image: true, spec: {preprovisioningNetworkDataName: net}}
  - wait: {host: worker-1, state: provisioned}
  - patch: {kind: Secret, name: net, stringData: {value: "links: [unclosed"}}
  - patch: {host: worker-1, spec: {image: {url: http://images.test/os-2.qcow2}}}
  - wait: {host: worker-1, state: provisioned, status: {errorType: provisioning error}, pyrite_only: true}
  - delete: {host: worker-1}
  - wait: {host: worker-1, gone: true, pyrite_only: true}
  - expect: {server: worker-1, image: false, pyrite_only: true}
