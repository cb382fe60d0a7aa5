# kubectl apply -k deploy. docs/operations.md lists the secrets that it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: swarm
resources:
  - kubernetes/nats.yaml
  - kubernetes/swarm.yaml
  - kubernetes/web.yaml
  - kubernetes/scaling.yaml  # Needs KEDA. Leave it out to scale by hand.
images:
  - {name: factswarm, newName: registry.example/factswarm, newTag: 0.1.0}
configMapGenerator:
  - {name: swarm, files: [config.yaml]}
  - {name: nats, files: [nats/cluster.conf, nats/accounts.conf]}
