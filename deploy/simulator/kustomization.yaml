# The simulator, at the address where deploy/kustomization.yaml expects Ironic.
# It needs the Secret `pyrite-admin`, with the admin API's token under the key `token`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: baremetal-operator-system
resources:
  - simulator.yaml
configMapGenerator:
  - name: pyrite-lab
    files: [lab.yaml]
