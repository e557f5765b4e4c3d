# Neo4j and the service. There are no default secrets: see docs/docker.md.
name: rankagg

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more, with no slash}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
      - neo4j-logs:/logs
    healthcheck:
      test: ["CMD", "bash", "-c", ": </dev/tcp/127.0.0.1/7687"]
      interval: 10s
      timeout: 5s
      start_period: 2m
    stop_grace_period: 1m
    restart: unless-stopped

  rankagg:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?choose a password of 8 characters or more, with no slash}
      RANKAGG_TOKEN: ${RANKAGG_TOKEN:?choose a token of 16 characters or more}
      RANKAGG_ALLOW_HOST: ${RANKAGG_ALLOW_HOST:-}
      RANKAGG_WEBHOOK: ${RANKAGG_WEBHOOK:-}
    ports:
      - ${RANKAGG_BIND:-127.0.0.1:8000}:8000
    volumes:
      - ${RANKAGG_JOBS:-../docs/examples}:/jobs:ro
      - cache:/home/rankagg/.cache # compiled kernels
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped

volumes:
  neo4j-data:
  neo4j-logs:
  cache:
