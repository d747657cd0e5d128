# Needs DOMAIN and POSTGRES_PASSWORD (letters and digits), in the environment or in deploy/.env.
name: whyshelf

x-whyshelf: &whyshelf
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://whyshelf:${POSTGRES_PASSWORD:?}@postgres/whyshelf
    REDIS_URL: redis://redis/0
    WHYSHELF_BASE_URL: https://${DOMAIN:?}
  volumes: [data:/data]  # the secret key, which every process must share

services:
  web:
    <<: *whyshelf
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 1m
  worker:
    <<: *whyshelf
    command: celery -A reader worker
    depends_on:
      web: {condition: service_healthy}  # by then it has migrated
  beat:
    <<: *whyshelf
    command: celery -A reader beat
    depends_on:
      web: {condition: service_healthy}
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: whyshelf
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U whyshelf
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that must be kept. When it is full, cached pages go and the queue stays.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

volumes:
  certificates:
  data:
  postgres:
