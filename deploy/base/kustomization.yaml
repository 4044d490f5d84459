# The names are baremetal-operator's, so that applying either replaces the other.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
  - namespace.yaml
  - rbac.yaml
  - operator.yaml
