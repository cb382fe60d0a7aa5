# One list, so that the roles can share what they have in common. Workers name no `replicas`: scaling.yaml sets it.
# No label is called `role`: a Prometheus that copies pod labels would rename the metrics' own.
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: coordinator}
    spec:
      replicas: 2
      selector: {matchLabels: {app: swarm, swarm-role: coordinator}}
      template:
        metadata:
          labels: {app: swarm, swarm-role: coordinator}
          annotations: &scrape {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
        spec:
          <<: &pod
            automountServiceAccountToken: false
            enableServiceLinks: false
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            volumes:
              - {name: config, configMap: {name: swarm}}
              - {name: ca, secret: {secretName: nats-tls, items: [{key: ca.crt, path: ca.crt}]}}
              - {name: tmp, emptyDir: {}}
          terminationGracePeriodSeconds: 30
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app: swarm, swarm-role: coordinator}}
          containers:
            - <<: &container
                name: swarm
                image: factswarm
                ports: [{name: metrics, containerPort: 9100}]
                startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, failureThreshold: 60}
                readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
                livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
                resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 4Gi}}
                securityContext:
                  {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
                volumeMounts:
                  - {name: config, mountPath: /etc/swarm}
                  - {name: ca, mountPath: /etc/nats-tls}
                  - {name: tmp, mountPath: /tmp}
              args:
                - coordinator
                - --config=/etc/swarm/config.yaml
                - --set=metrics.host=0.0.0.0
                - --metrics-port=9100
              env:
                - &url {name: NATS_URL, value: "tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222"}
                - &ca {name: NATS_CA, value: /etc/nats-tls/ca.crt}
                - {name: NATS_USER, value: coordinator}
                - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: nats-passwords, key: COORDINATOR_PASSWORD}}}
                - {name: NATS_LOG_USER, value: log}
                - {name: NATS_LOG_PASSWORD, valueFrom: {secretKeyRef: {name: nats-passwords, key: LOG_PASSWORD}}}

  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: coordinator}
    spec:
      maxUnavailable: 1
      selector: {matchLabels: {app: swarm, swarm-role: coordinator}}

  # The reader parses strangers' files, so it gets no model key.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: reader}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: reader}}
      template:
        metadata: {labels: {app: swarm, swarm-role: reader}, annotations: *scrape}
        spec:
          <<: *pod
          terminationGracePeriodSeconds: &drain 135
          containers:
            - <<: *container
              args: &work
                - worker
                - --role=$(ROLE)
                - --config=/etc/swarm/config.yaml
                - --set=metrics.host=0.0.0.0
                - --metrics-port=9100
              env: &worker-env
                - *url
                - *ca
                - {name: NATS_USER, value: worker}
                - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: nats-passwords, key: WORKER_PASSWORD}}}
                - {name: ROLE, valueFrom: {fieldRef: {fieldPath: "metadata.labels['swarm-role']"}}}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: extractor}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: extractor}}
      template:
        metadata: {labels: {app: swarm, swarm-role: extractor}, annotations: *scrape}
        spec: &with-keys
          <<: *pod
          terminationGracePeriodSeconds: *drain
          containers:
            - <<: *container
              args: *work
              env: *worker-env
              envFrom: [{secretRef: {name: model-keys, optional: true}}]

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: verifier}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: verifier}}
      template:
        metadata: {labels: {app: swarm, swarm-role: verifier}, annotations: *scrape}
        spec: *with-keys

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: aligner}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: aligner}}
      template:
        metadata: {labels: {app: swarm, swarm-role: aligner}, annotations: *scrape}
        spec: *with-keys

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: summarizer}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: summarizer}}
      template:
        metadata: {labels: {app: swarm, swarm-role: summarizer}, annotations: *scrape}
        spec: *with-keys

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: planner}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: planner}}
      template:
        metadata: {labels: {app: swarm, swarm-role: planner}, annotations: *scrape}
        spec: *with-keys

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: researcher}
    spec:
      selector: {matchLabels: {app: swarm, swarm-role: researcher}}
      template:
        metadata: {labels: {app: swarm, swarm-role: researcher}, annotations: *scrape}
        spec: *with-keys
