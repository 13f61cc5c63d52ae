# Ergodic on one machine with NVIDIA GPUs. docs/deployment.md says how to start it.
name: ergodic

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging:
    options: { max-size: 50m, max-file: '5' }

x-connections: &connections
  DATABASE_URL: postgresql://ergodic@postgres/ergodic
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379

x-ergodic: &ergodic
  <<: *service
  image: ergodic
  pull_policy: never
  init: true
  # Further settings, such as ERGODIC_FILES.
  env_file: [{ path: ergodic.env, required: false }]
  environment: *connections
  volumes: ['cache:/var/cache/ergodic', 'files:/var/lib/ergodic']
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-runner: &runner
  <<: *ergodic
  # A job has two minutes to checkpoint.
  stop_grace_period: 150s
  healthcheck:
    test: [CMD, node, /usr/local/lib/ergodic/health.js, runner]
    interval: 30s
    timeout: 10s
    start_period: 2m

services:
  api:
    <<: *ergodic
    build: { context: .., dockerfile: docker/Dockerfile }
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *connections
      ERGODIC_TOKEN: ${ERGODIC_TOKEN:?set it in docker/.env}
    # It speaks plain HTTP, so only a proxy on this machine should reach it.
    ports: ['127.0.0.1:${ERGODIC_PORT:-7420}:7420']
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, node, /usr/local/lib/ergodic/health.js, api]
      interval: 30s
      timeout: 10s
      start_period: 1m

  runner:
    <<: *runner
    command: [runner, --device, cuda]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  # For a machine with no GPU: docker compose up --detach api cpu-runner
  cpu-runner:
    <<: *runner
    profiles: [cpu]
    command: [runner, --device, cpu]

  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    command: >-
      postgres -c max_connections=300 -c shared_buffers=1GB -c max_wal_size=4GB
      -c wal_buffers=64MB -c wal_init_zero=off -c jit=off
    environment:
      POSTGRES_USER: ergodic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes: ['database:/var/lib/postgresql/data']
    shm_size: 256mb
    stop_grace_period: 2m
    healthcheck:
      # Over TCP, since the server that makes a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ergodic]
      interval: 5s
      start_period: 1m

  # It keeps nothing on disk, since the queue is refilled from the database.
  redis:
    <<: *service
    image: redis:7
    user: redis
    # The password goes in through standard input, where `ps` does not show it.
    command:
      - sh
      - -c
      - |
        exec redis-server --save '' --maxmemory-policy noeviction - <<END
        requirepass $$REDISCLI_AUTH
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    healthcheck:
      test: [CMD-SHELL, 'redis-cli ping | grep -q PONG']
      interval: 5s

volumes:
  database:
  files:
  cache:
