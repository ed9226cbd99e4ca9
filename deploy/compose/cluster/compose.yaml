# Three nodes behind Caddy, with PostgreSQL, ClickHouse, NATS and Redis. No engine has a replica, and only Caddy is
# published. docs/install.md has the steps.
name: jaunt-cluster

x-node: &node
  image: jaunt:${VERSION:-0.0.0-dev}
  pull_policy: never
  environment:
    JAUNT_BASE_URL: ${BASE_URL:-http://localhost}
    JAUNT_ADMIN_KEY: ${ADMIN_KEY:?put ADMIN_KEY, of 20 characters or more, into .env}
    JAUNT_DATABASE: postgres://jaunt:${ENGINE_PASSWORD:?put ENGINE_PASSWORD, of letters and digits, into .env}@postgres/jaunt?sslmode=disable
    JAUNT_WAREHOUSE: clickhouse://jaunt:${ENGINE_PASSWORD}@clickhouse:9000/jaunt
    JAUNT_NATS: nats://jaunt:${ENGINE_PASSWORD}@nats:4222
    JAUNT_REDIS: redis://:${ENGINE_PASSWORD}@redis:6379
    JAUNT_TRUSTED_PROXIES: private
    # Longer than the balancer takes to notice.
    JAUNT_DRAIN_TIME: 5s
    JAUNT_MEMORY: 512MiB
  depends_on:
    postgres: {condition: service_healthy}
    clickhouse: {condition: service_healthy}
    nats: {condition: service_started}
    redis: {condition: service_started}
  restart: unless-stopped
  stop_grace_period: 5m
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Each node has a volume of its own, for its journal of clicks. Replicas of one service would share theirs.
  node1:
    <<: *node
    pull_policy: build
    build:
      context: ../../..
      args:
        VERSION: ${VERSION:-0.0.0-dev}
    volumes: ["node1:/var/lib/jaunt"]
  node2:
    <<: *node
    volumes: ["node2:/var/lib/jaunt"]
  node3:
    <<: *node
    volumes: ["node3:/var/lib/jaunt"]

  balancer:
    image: caddy:2
    environment:
      BASE_URL: ${BASE_URL:-http://localhost}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: jaunt
      POSTGRES_PASSWORD: ${ENGINE_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      # Over TCP, since the server that makes the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, jaunt]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  clickhouse:
    image: clickhouse/clickhouse-server:25.8
    environment:
      CLICKHOUSE_DB: jaunt
      CLICKHOUSE_USER: jaunt
      CLICKHOUSE_PASSWORD: ${ENGINE_PASSWORD}
    volumes: ["clickhouse:/var/lib/clickhouse"]
    ulimits:
      nofile: 262144
    healthcheck:
      test: [CMD-SHELL, 'clickhouse-client --host clickhouse --user jaunt --password "$$CLICKHOUSE_PASSWORD" --database jaunt --query "SELECT 1"']
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  nats:
    image: nats:2
    command: [--jetstream, --store_dir, /data, --user, jaunt, --pass, "${ENGINE_PASSWORD}"]
    volumes: ["nats:/data"]
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --requirepass, "${ENGINE_PASSWORD}", --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

volumes:
  node1:
  node2:
  node3:
  certificates:
  postgres:
  clickhouse:
  nats:
