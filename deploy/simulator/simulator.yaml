apiVersion: apps/v1
kind: Deployment
metadata:
  name: pyrite-simulator
spec:
  # Two pods would be two Ironics behind one address.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: pyrite-simulator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pyrite-simulator}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: simulator
          image: pyrite
          # So that an image which was loaded into the cluster's nodes needs no registry.
          imagePullPolicy: IfNotPresent
          args:
            - sim
            - --listen=0.0.0.0:6385
            - --admin-token-file=/etc/pyrite/admin/token
            - --config=/etc/pyrite/lab/lab.yaml
            - --state-file=/var/lib/pyrite/state.json
          ports:
            - {name: api, containerPort: 6385}
          livenessProbe:
            httpGet: {path: /healthz, port: api}
            timeoutSeconds: 2
            failureThreshold: 10
          readinessProbe:
            httpGet: {path: /healthz, port: api}
            periodSeconds: 2
            timeoutSeconds: 2
          volumeMounts:
            - {name: admin, mountPath: /etc/pyrite/admin, readOnly: true}
            - {name: lab, mountPath: /etc/pyrite/lab, readOnly: true}
            - {name: state, mountPath: /var/lib/pyrite}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
      volumes:
        - {name: admin, secret: {secretName: pyrite-admin}}
        - {name: lab, configMap: {name: pyrite-lab}}
        # The nodes outlive the container, but not the pod.
        - {name: state, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: ironic
spec:
  selector: {app.kubernetes.io/name: pyrite-simulator}
  ports:
    - {name: api, port: 6385, targetPort: api}
