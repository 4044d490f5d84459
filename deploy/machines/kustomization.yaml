# Pools of hosts. They need more than baremetal-operator's role grants, so they are left out by default.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target: {kind: Deployment, name: baremetal-operator-controller-manager}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --enable-machines}
