# `swarm serve`. One pod, since the decisions are in a file on its volume.
# Put your ingress with TLS in front of the service, and add its name with --allow-host.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  serviceName: web
  replicas: 1
  selector: {matchLabels: {app: swarm-web}}
  template:
    metadata: {labels: {app: swarm-web}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - {name: config, configMap: {name: swarm}}
        - {name: ca, secret: {secretName: nats-tls, items: [{key: ca.crt, path: ca.crt}]}}
        - {name: tmp, emptyDir: {}}
      containers:
        - name: swarm
          image: factswarm
          args: [serve, --host=0.0.0.0, --port=8750, --allow-host=web, --config=/etc/swarm/config.yaml]
          env:
            - {name: NATS_URL, value: "tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222"}
            - {name: NATS_CA, value: /etc/nats-tls/ca.crt}
            - {name: NATS_USER, value: client}
            - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: nats-passwords, key: CLIENT_PASSWORD}}}
            - {name: SWARM_SERVE_TOKEN, valueFrom: {secretKeyRef: {name: nats-passwords, key: SWARM_SERVE_TOKEN}}}
            - {name: SWARM_HOME, value: /var/lib/swarm/home}
          ports: [{name: http, containerPort: 8750}]
          readinessProbe: {tcpSocket: {port: http}, periodSeconds: 5}
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/swarm}
            - {name: ca, mountPath: /etc/nats-tls}
            - {name: tmp, mountPath: /tmp}
            - {name: reviews, mountPath: /var/lib/swarm}
  volumeClaimTemplates:
    - metadata: {name: reviews}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: swarm-web}
  ports: [{name: http, port: 8750, targetPort: http}]
