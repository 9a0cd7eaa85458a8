# Two API replicas and two workers on shared services. docs/scaling.md says how to start it.
name: citewell

x-citewell: &citewell
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  env_file: .env # Any other CITEWELL_* setting goes there too.
  environment:
    CITEWELL_DATABASE_URL: postgresql://citewell:${POSTGRES_PASSWORD:?}@postgres/citewell
    CITEWELL_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis/0
    CITEWELL_ELASTICSEARCH_URL: http://elasticsearch:9200
    CITEWELL_ELASTICSEARCH_USERNAME: elastic
    CITEWELL_ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD:?}
    CITEWELL_STORAGE_URL: s3://citewell/files
    CITEWELL_ENCRYPTION_KEY: ${CITEWELL_ENCRYPTION_KEY:?}
    CITEWELL_PUBLIC_URL: ${CITEWELL_PUBLIC_URL:-http://localhost:8000}
    CITEWELL_TRUSTED_PROXIES: 172.29.80.0/24
    CITEWELL_DAGSTER_URL: http://dagster:3000
    CITEWELL_WORKERS: ${CITEWELL_WORKERS:-2}
    CITEWELL_LOG_FORMAT: json
    CITEWELL_LOG_LEVEL: ${CITEWELL_LOG_LEVEL:-info}
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: citewell
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
  volumes:
    - models:/models
  depends_on:
    postgres: { condition: service_healthy }
    elasticsearch: { condition: service_healthy }
    redis: { condition: service_started }
    s3: { condition: service_started }

services:
  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000 # The only published port. Put HTTPS in front of it.
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on: [api]

  api:
    <<: *citewell
    command: [serve, --only, api, --host, 0.0.0.0]
    deploy:
      replicas: 2
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/api/v1/health")
      start_period: 2m

  worker:
    <<: *citewell
    command: [worker]
    deploy:
      replicas: 2

  dagster: # Exactly one. It answers only the API, so its port is not published.
    <<: *citewell
    command: [serve, --only, dagster, --dagster-host, 0.0.0.0, --dagster-port, "3000"]

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, citewell]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.1.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test: curl --fail --silent --user "elastic:$$ELASTIC_PASSWORD" localhost:9200/_cluster/health
      interval: 5s
      start_period: 3m

  s3: # It creates the bucket with the first file.
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3]
    environment:
      AWS_ACCESS_KEY_ID: citewell
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    volumes:
      - s3:/data

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.80.0/24

volumes:
  elasticsearch:
  models:
  postgres:
  s3:
