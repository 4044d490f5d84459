# Stands in for ironic-standalone-operator's definition. It has no status subresource, so that a
# manifest can say that its Ironic is ready.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ironics.ironic.metal3.io
spec:
  group: ironic.metal3.io
  scope: Namespaced
  names: {kind: Ironic, listKind: IronicList, plural: ironics, singular: ironic}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
