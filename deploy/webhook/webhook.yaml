apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: baremetal-operator-validating-webhook-configuration
  annotations:
    cert-manager.io/inject-ca-from: baremetal-operator-system/baremetal-operator-serving-cert
webhooks:
  - name: baremetalhost.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-baremetalhost
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [baremetalhosts]
        operations: [CREATE, UPDATE]
---
apiVersion: v1
kind: Service
metadata:
  name: baremetal-operator-webhook-service
  namespace: baremetal-operator-system
spec:
  selector: {control-plane: controller-manager}
  ports:
    - {port: 443, targetPort: webhook-server}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: baremetal-operator-selfsigned-issuer
  namespace: baremetal-operator-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: baremetal-operator-serving-cert
  namespace: baremetal-operator-system
spec:
  secretName: bmo-webhook-server-cert
  issuerRef: {kind: Issuer, name: baremetal-operator-selfsigned-issuer}
  dnsNames:
    - baremetal-operator-webhook-service.baremetal-operator-system.svc
