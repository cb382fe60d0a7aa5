# KEDA keeps one worker for each `threshold` of queue depth. Every coordinator reports the whole
# fleet's depth, hence max(). Set serverAddress to your Prometheus.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: reader}
    spec:
      <<: &bounds
        minReplicaCount: 1
        maxReplicaCount: 10
      scaleTargetRef: {name: reader}
      triggers:
        - type: prometheus
          metadata:
            serverAddress: &prometheus http://prometheus.monitoring:9090
            query: max(swarm_queue_depth{role="reader"})
            threshold: "4"
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: extractor}
    spec:
      <<: *bounds
      scaleTargetRef: {name: extractor}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="extractor"})', threshold: "32"}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: verifier}
    spec:
      <<: *bounds
      scaleTargetRef: {name: verifier}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="verifier"})', threshold: "32"}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: aligner}
    spec:
      <<: *bounds
      scaleTargetRef: {name: aligner}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="aligner"})', threshold: "8"}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: summarizer}
    spec:
      <<: *bounds
      scaleTargetRef: {name: summarizer}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="summarizer"})', threshold: "8"}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: planner}
    spec:
      <<: *bounds
      scaleTargetRef: {name: planner}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="planner"})', threshold: "8"}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: researcher}
    spec:
      <<: *bounds
      scaleTargetRef: {name: researcher}
      triggers:
        - type: prometheus
          metadata: {serverAddress: *prometheus, query: 'max(swarm_queue_depth{role="researcher"})', threshold: "8"}
