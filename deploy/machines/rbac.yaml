apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pyrite-machines
rules:
  - apiGroups: [pyrite.dev]
    resources: [machinedeployments]
    verbs: [get, list, watch]
  - apiGroups: [pyrite.dev]
    resources: [machines, machinesets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [pyrite.dev]
    resources: [machinedeployments/status, machines/status, machinesets/status]
    verbs: [update]
  # Where owner references are policed, one that blocks its owner's deletion needs this.
  - apiGroups: [pyrite.dev]
    resources: [machinedeployments/finalizers, machinesets/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pyrite-machines
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pyrite-machines
subjects:
  - kind: ServiceAccount
    name: baremetal-operator-controller-manager
    namespace: baremetal-operator-system
