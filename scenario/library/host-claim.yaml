name: host-claim
description: A claim binds a free host that a policy opens to it, and sets it free when it is deleted.
operator: {host_claims: true}
steps:
  - apply: {kind: Namespace, metadata: {name: tenant}}
  - host: {name: worker-0, labels: {size: large}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - apply: {kind: HostClaim, metadata: {name: mine, namespace: tenant}, spec: {poweredOn: true, hostSelector: {matchLabels: {size: large}}}}
  - settle: {}
  - expect: {host: worker-0, has: {spec: {consumerRef: null}}}

  - apply: {kind: HostDeployPolicy, metadata: {name: open}, spec: {hostClaimNamespaces: {names: [tenant]}}}
  - wait: {host: worker-0, has: {spec: {consumerRef: {kind: HostClaim, name: mine, namespace: tenant}}}}
  - delete: {kind: HostClaim, name: mine, namespace: tenant}
  - wait: {kind: HostClaim, name: mine, namespace: tenant, gone: true}
  - expect: {host: worker-0, has: {spec: {consumerRef: null}}}
