apiVersion: ironic.metal3.io/v1alpha1
kind: Ironic
metadata:
  name: ironic
spec:
  apiCredentialsName: pyrite-ironic-login
# Any edit raises the generation past this one. Delete the resource and apply it again instead.
status:
  conditions:
    - type: Ready
      status: "True"
      observedGeneration: 1
      reason: Simulated
      message: pyrite's simulator stands in for Ironic
      lastTransitionTime: "2026-01-01T00:00:00Z"
---
# The operator demands a login, and this simulator accepts any.
apiVersion: v1
kind: Secret
metadata:
  name: pyrite-ironic-login
  labels: {environment.metal3.io: baremetal}
stringData: {username: ironic, password: unchecked}
