# The validating webhooks. They need cert-manager.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - webhook.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: baremetal-operator-controller-manager
        namespace: baremetal-operator-system
      spec:
        template:
          spec:
            containers:
              - name: manager
                ports:
                  - {name: webhook-server, containerPort: 9443}
                volumeMounts:
                  - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
            volumes:
              - name: cert
                secret: {secretName: bmo-webhook-server-cert}
