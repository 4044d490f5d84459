apiVersion: apps/v1
kind: Deployment
metadata:
  name: baremetal-operator-controller-manager
  namespace: baremetal-operator-system
spec:
  replicas: 1
  selector:
    matchLabels: {control-plane: controller-manager}
  template:
    metadata:
      labels: {control-plane: controller-manager}
    spec:
      serviceAccountName: baremetal-operator-controller-manager
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: pyrite
          command: [/baremetal-operator]
          args: [--enable-leader-election, --hostclaims]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          envFrom:
            - configMapRef: {name: ironic}
          ports:
            - {name: https, containerPort: 8443}
            - {name: health, containerPort: 9440}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 2
            failureThreshold: 10
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
metadata:
  name: baremetal-operator-controller-manager-metrics-service
  namespace: baremetal-operator-system
  labels: {control-plane: controller-manager}
spec:
  selector: {control-plane: controller-manager}
  ports:
    - {name: https, port: 8443, targetPort: https}
