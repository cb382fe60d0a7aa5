# A fleet on one machine. docs/operations.md shows how to make the .env with its passwords.
name: factswarm

x-swarm: &swarm
  image: factswarm:0.1.0
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["./config.yaml:/etc/swarm/config.yaml:ro"]
  depends_on:
    nats: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/readyz')"]
    interval: 10s
    timeout: 5s
    start_period: 30s

x-worker: &worker
  <<: *swarm
  stop_grace_period: 135s
  depends_on:
    coordinator: {condition: service_healthy}  # It creates the streams.

x-worker-login: &worker-login
  NATS_URL: nats://nats:4222
  NATS_USER: worker
  NATS_PASSWORD: ${WORKER_PASSWORD:?}

x-model-worker: &model-worker
  <<: *worker
  environment: &model-keys
    <<: *worker-login
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    ANTHROPIC_API_KEY:
    ANTHROPIC_BASE_URL:
    OPENROUTER_API_KEY:
    DEEPSEEK_API_KEY:
    DASHSCOPE_API_KEY:

services:
  nats:
    image: nats:2.15.1-alpine
    restart: unless-stopped
    command: [--config, /etc/nats/single.conf]
    environment:
      NATS_STORE: /data
      # The server parses a variable as config, so these carry their own quotes.
      CLIENT_PASSWORD: "'${CLIENT_PASSWORD:?}'"
      WORKER_PASSWORD: "'${WORKER_PASSWORD:?}'"
      COORDINATOR_PASSWORD: "'${COORDINATOR_PASSWORD:?}'"
      LOG_PASSWORD: "'${LOG_PASSWORD:?}'"
    volumes: ["./nats:/etc/nats:ro", "nats:/data"]
    ports: ["127.0.0.1:4222:4222"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s

  coordinator:
    <<: *swarm
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: coordinator --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
    environment:
      NATS_URL: nats://nats:4222
      NATS_USER: coordinator
      NATS_PASSWORD: ${COORDINATOR_PASSWORD:?}
      NATS_LOG_USER: log
      NATS_LOG_PASSWORD: ${LOG_PASSWORD:?}

  reader:
    <<: *worker
    command: worker --role reader --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
    environment: *worker-login  # It parses strangers' files, so it gets no model key.
  extractor:
    <<: *model-worker
    command: worker --role extractor --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
  verifier:
    <<: *model-worker
    command: worker --role verifier --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
  aligner:
    <<: *model-worker
    command: worker --role aligner --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
  summarizer:
    <<: *model-worker
    command: worker --role summarizer --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
  planner:
    <<: *model-worker
    command: worker --role planner --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --metrics-port 9100
  researcher:
    <<: *model-worker
    command: worker --role researcher --config /etc/swarm/config.yaml --set metrics.host=0.0.0.0 --set tools.folder=/etc/swarm/tools --metrics-port 9100
    environment:
      <<: *model-keys
      SERPER_API_KEY:
    env_file: [{path: tools.env, required: false}]  # The variables that tool files name.
    volumes: ["./config.yaml:/etc/swarm/config.yaml:ro", "./tools:/etc/swarm/tools:ro"]

  web:
    <<: *swarm
    command: serve --host 0.0.0.0 --port 8750 --config /etc/swarm/config.yaml
    environment:
      NATS_URL: nats://nats:4222
      NATS_USER: client
      NATS_PASSWORD: ${CLIENT_PASSWORD:?}
      SWARM_SERVE_TOKEN:  # Without one it makes one up at each start, and prints it.
      SWARM_HOME: /home/swarm
    volumes: ["./config.yaml:/etc/swarm/config.yaml:ro", "reviews:/home/swarm"]
    ports: ["127.0.0.1:8750:8750"]
    depends_on:
      coordinator: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8750))"]
      interval: 10s

  prometheus:
    image: prom/prometheus:v2.53.4
    restart: unless-stopped
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/swarm.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/swarm.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/swarm.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/swarm.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  nats:
  reviews:
  prometheus:
  grafana:
