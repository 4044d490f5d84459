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
  - name: bmceventsubscription.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-bmceventsubscription
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [bmceventsubscriptions]
        operations: [CREATE, UPDATE]
  - name: dataimage.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-dataimage
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [dataimages]
        operations: [CREATE, UPDATE]
  - name: hostclaim.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-hostclaim
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [hostclaims]
        operations: [CREATE, UPDATE]
  - name: hostfirmwarecomponents.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-hostfirmwarecomponents
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [hostfirmwarecomponents]
        operations: [CREATE, UPDATE]
  - name: hostnetworkattachment.metal3.io
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: baremetal-operator-webhook-service
        namespace: baremetal-operator-system
        path: /validate-metal3-io-v1alpha1-hostnetworkattachment
    rules:
      - apiGroups: [metal3.io]
        apiVersions: [v1alpha1]
        resources: [hostnetworkattachments]
        operations: [CREATE, UPDATE, DELETE]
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
