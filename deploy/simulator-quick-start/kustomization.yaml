# The simulator for a baremetal-operator that has IRONIC_NAME=ironic, as in Metal3's quick start.
# It takes the place of ironic-standalone-operator and its Ironic. Create crd.yaml first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baremetal-operator-system
resources:
  - ../simulator
  - ironic.yaml
patches:
  # The operator makes http://NAME.NAMESPACE.svc of the resource, with no port.
  - target: {kind: Service, name: ironic}
    patch: |
      - {op: add, path: /spec/ports/-, value: {name: http, port: 80, targetPort: api}}
