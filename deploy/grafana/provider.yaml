apiVersion: 1
providers:
  - {name: factswarm, type: file, options: {path: /etc/grafana/dashboards}}
