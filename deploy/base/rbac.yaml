apiVersion: v1
kind: ServiceAccount
metadata:
  name: baremetal-operator-controller-manager
  namespace: baremetal-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: baremetal-operator-manager-role
rules:
  - apiGroups: [metal3.io]
    resources: [baremetalhosts, hostclaims]
    verbs: [get, list, watch, update]
  - apiGroups: [metal3.io]
    resources:
      - firmwareschemas
      - hardwaredata
      - hostfirmwarecomponents
      - hostfirmwaresettings
      - preprovisioningimages
    verbs: [get, list, watch, create, update, delete]
  # Where owner references are policed, giving an object an owner needs `delete` on it.
  - apiGroups: [metal3.io]
    resources: [bmceventsubscriptions, dataimages, hostupdatepolicies]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [metal3.io]
    resources: [baremetalswitches, hostdeploypolicies]
    verbs: [get, list, watch]
  - apiGroups: [metal3.io]
    resources:
      - baremetalhosts/status
      - baremetalswitches/status
      - bmceventsubscriptions/status
      - dataimages/status
      - hostclaims/status
      - hostfirmwarecomponents/status
      - hostfirmwaresettings/status
      - preprovisioningimages/status
    verbs: [update]
  # In such clusters, an owner reference that blocks a host's deletion needs its `finalizers`.
  - apiGroups: [metal3.io]
    resources: [baremetalhosts/finalizers]
    verbs: [update]
  # A HostDeployPolicy can ask for labels on a claim's namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # Nothing deletes a Secret, but in such clusters giving it an owner needs `delete`.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [ironic.metal3.io]
    resources: [ironics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: baremetal-operator-manager-rolebinding
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: baremetal-operator-manager-role
subjects:
  - kind: ServiceAccount
    name: baremetal-operator-controller-manager
    namespace: baremetal-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: baremetal-operator-leader-election-role
  namespace: baremetal-operator-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: baremetal-operator-leader-election-rolebinding
  namespace: baremetal-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: baremetal-operator-leader-election-role
subjects:
  - kind: ServiceAccount
    name: baremetal-operator-controller-manager
    namespace: baremetal-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: baremetal-operator-metrics-auth-role
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: baremetal-operator-metrics-auth-rolebinding
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: baremetal-operator-metrics-auth-role
subjects:
  - kind: ServiceAccount
    name: baremetal-operator-controller-manager
    namespace: baremetal-operator-system
---
# Bind this to whoever scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: baremetal-operator-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
