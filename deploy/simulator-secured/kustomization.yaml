# The simulator with TLS and basic authentication, as Metal3 deploys Ironic. It also needs the
# Secrets `ironic-cert`, with `tls.crt` and `tls.key`, and `ironic-htpasswd`, with `htpasswd`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../simulator
patches:
  - target: {kind: Deployment, name: pyrite-simulator}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-cert=/etc/pyrite/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-key=/etc/pyrite/tls/tls.key}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --htpasswd=/etc/pyrite/users/htpasswd}
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: pyrite-simulator, namespace: baremetal-operator-system}
      spec:
        template:
          spec:
            containers:
              - name: simulator
                livenessProbe: {httpGet: {scheme: HTTPS}}
                readinessProbe: {httpGet: {scheme: HTTPS}}
                volumeMounts:
                  - {name: tls, mountPath: /etc/pyrite/tls, readOnly: true}
                  - {name: users, mountPath: /etc/pyrite/users, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: ironic-cert}}
              - {name: users, secret: {secretName: ironic-htpasswd}}
