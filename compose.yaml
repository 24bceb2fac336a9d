# Put a model key in .env, then: docker compose up --detach --scale worker=3
name: plan-panel

x-plan-panel: &plan-panel
  build: .
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    REDIS_URL: redis://redis:6379/0
    PLAN_PANEL_CODE_DIR: /code
  depends_on:
    redis:
      condition: service_healthy
  stop_grace_period: 30s
  init: true  # reaps what is left of a cancelled fetch
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *plan-panel
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["credentials:/data", "code:/code"]

  # Until /setup has saved the credentials, a worker exits and is started again.
  worker:
    <<: *plan-panel
    command: [worker]
    volumes: ["credentials:/data:ro", "code:/code"]
    healthcheck:
      disable: true

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, ""]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 2m

volumes:
  code:
  credentials:
  redis:
