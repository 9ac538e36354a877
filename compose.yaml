# One server that only takes webhooks, and workers that review. The credentials come from .env.
x-gatehouse: &gatehouse
  build: .
  env_file: .env
  restart: unless-stopped
  stop_grace_period: 35s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: { condition: service_healthy }

x-environment: &environment
  HOST: 0.0.0.0
  PORT: "3000"
  GATEHOUSE_DATA_DIR: /data
  REDIS_URL: redis://redis:6379

services:
  server:
    <<: *gatehouse
    command: serve
    environment:
      <<: *environment
      GATEHOUSE_JOBS: "0"
    ports: ["3000:3000"]
    volumes: ["server:/data"]

  worker:
    <<: *gatehouse
    command: worker
    environment: *environment
    deploy: { replicas: 2 }

  redis:
    image: redis:7-bookworm
    # A job must be on disk before its webhook is answered, and must never be evicted.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

volumes:
  server:
  redis:
