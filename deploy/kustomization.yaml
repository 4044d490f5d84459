apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - base
components:
  - webhook
configMapGenerator:
  - name: ironic
    namespace: baremetal-operator-system
    literals:
      - IRONIC_ENDPOINT=http://ironic.baremetal-operator-system.svc:6385
