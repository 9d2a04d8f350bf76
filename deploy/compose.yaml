# This needs a file .env beside it, with POSTGRES_PASSWORD (letters and digits) and BLOGWIRE_PUBLIC_URL.
# Any other BLOGWIRE_ setting goes there too.
name: blogwire

x-service: &service
  restart: unless-stopped
  logging: { driver: local } # This driver rotates its logs, which the default does not.

x-blogwire: &blogwire
  <<: *service
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgresql://blogwire:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/blogwire
    REDIS_URL: redis://redis:6379/0
    BLOGWIRE_PUBLIC_URL: ${BLOGWIRE_PUBLIC_URL:?set it in deploy/.env}
    # A proxy on the host arrives from this network's gateway, and one in a container from the network itself.
    BLOGWIRE_TRUSTED_PROXIES: ${SUBNET:-172.29.80.0/24}
  volumes:
    - data:/data # Workers write thumbnails and snapshots, and web serves them.
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *blogwire
    command: web --host 0.0.0.0 --workers 2
    ports:
      - 127.0.0.1:8000:8000 # Keep this on loopback: whoever reaches the port is believed about X-Forwarded-For.
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

  worker:
    <<: *blogwire
    command: worker
    cpu_shares: 300  # Where the CPU is short, readers come first.

  beat:
    <<: *blogwire
    command: beat

  postgres:
    <<: *service
    image: postgres:17
    shm_size: 256mb
    environment:
      POSTGRES_USER: blogwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, blogwire] # TCP opens only once the first set-up is over.
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7
    # Nothing in it needs to survive a restart.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]

volumes:
  data:
  postgres:

networks:
  default:
    ipam:
      config:
        - subnet: ${SUBNET:-172.29.80.0/24}
