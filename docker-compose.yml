# Events in EventStoreDB, views in PostgreSQL. See docs/operations.md.
name: dibs

services:
  gateway:
    build: .
    command: [serve, --host, 0.0.0.0, --allow-host, '${DIBS_HOSTNAME:-localhost}']
    environment:
      DIBS_STORE: esdb://eventstoredb:2113?tls=false
      DIBS_READ_STORE: postgres://dibs@postgres:5432/dibs
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
      DIBS_SECRETS_KEY: ${DIBS_SECRETS_KEY:-}
      DIBS_LOG_LEVEL: ${DIBS_LOG_LEVEL:-info}
    ports:
      - 127.0.0.1:${DIBS_PORT:-7437}:7437
    networks: [default, stores]
    volumes:
      - home:/data
    depends_on:
      eventstoredb: { condition: service_healthy }
      postgres: { condition: service_healthy }
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  eventstoredb:
    image: docker.eventstore.com/eventstore/eventstoredb-ee:24.10.4
    environment:
      # No TLS and no login: only the containers on the stores network can reach it.
      EVENTSTORE_INSECURE: 'true'
      # The default. Dibs sends up to half as much JSON in one append, so do not lower it.
      EVENTSTORE_MAX_APPEND_SIZE: '1048576'
    networks: [stores]
    volumes:
      - events:/var/lib/eventstore
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  postgres:
    image: postgres:15.14-bookworm
    environment:
      POSTGRES_USER: dibs
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    networks: [stores]
    volumes:
      - views:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that makes the database at a first start listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dibs]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

networks:
  stores:
    internal: true

volumes:
  events:
  home:
  views:
