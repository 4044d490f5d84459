name: delete-namespace-with-agent-image
description: Finalizers keep a host's Secrets and agent image while their namespace is deleted, so the server is still cleaned.
operator: {build_preprov_image: true, agent_images: true}
ironic: {default_agent_image: false}
steps:
  - apply: {kind: Namespace, metadata: {name: lab}}
  - apply: {kind: Secret, metadata: {name: network, namespace: lab}, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - host: {name: lab/worker-0, image: true, spec: {preprovisioningNetworkDataName: network}}
  - wait: {host: lab/worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: lab/worker-0, status: {operationalStatus: error}}
  - rule: {name: hold, when: {node: lab/worker-0, state: clean wait}, then: {pause: true}}
  - delete: {kind: Namespace, name: lab}
  - settle: {}
  - expect: {node: lab/worker-0, state: clean wait}
  - expect: {kind: PreprovisioningImage, namespace: lab, name: worker-0, gone: false}
  - expect: {kind: Secret, namespace: lab, count: 2}

  - unrule: hold
  - wait: {kind: Namespace, name: lab, gone: true}
  - expect: {node: lab/worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: lab/worker-0, power: "off", image: false, counters: {wipes: 2}}
