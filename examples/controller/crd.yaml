apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: claims.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Claim, plural: claims}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {image: {type: string}}}
            status: {type: object, properties: {host: {type: string}}}
