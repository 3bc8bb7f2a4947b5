# Profiles: gpu (magda beside vLLM on one A40), cpu (magda alone), pacs (a trial Orthanc with the listener), and beside
# any of these, worklist (PostgreSQL).
# docs/deployment.md says what to put in docker/.env, docker/tls/ and docker/site/.
name: magda

x-magda: &magda
  build: {context: .., dockerfile: docker/Dockerfile}
  image: magda-cxr:local
  pull_policy: build
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s
  volumes: ["magda:/data", "./tls:/tls:ro", "./site:/site:ro"]
  depends_on: &database
    postgresql: {condition: service_healthy, required: false}

x-hub: &hub
  HF_TOKEN: ${HF_TOKEN:-}
  HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-0}

x-worklist: &worklist
  # For the profile worklist: postgresql://magda:PASSWORD@postgresql/magda?sslmode=disable
  MAGDA_DATABASE: ${MAGDA_DATABASE:-}
  MAGDA_KEEP_DAYS: ${MAGDA_KEEP_DAYS:-}
  MAGDA_ALERTS: ${MAGDA_ALERTS:-}
  MAGDA_ALERT_MINUTES: ${MAGDA_ALERT_MINUTES:-}
  MAGDA_PUBLIC_URL: ${MAGDA_PUBLIC_URL:-}

x-service: &service
  <<: [*hub, *worklist]
  MAGDA_API_KEYS: ${MAGDA_API_KEYS:-}  # magda refuses to start without any
  # Behind a proxy, set these two to nothing, and MAGDA_BEHIND_PROXY to true.
  MAGDA_TLS_CERTIFICATE: ${MAGDA_TLS_CERTIFICATE-/tls/certificate.pem}
  MAGDA_TLS_KEY: ${MAGDA_TLS_KEY-/tls/key.pem}
  MAGDA_BEHIND_PROXY: ${MAGDA_BEHIND_PROXY:-}
  MAGDA_CORS_ORIGINS: ${MAGDA_CORS_ORIGINS:-}
  MAGDA_AUDIT_LOG: ${MAGDA_AUDIT_LOG:-}
  MAGDA_ENCODER: ${MAGDA_ENCODER:-}
  MAGDA_GUIDELINES: ${MAGDA_GUIDELINES:-}
  # Each of these names a file or folder under /site.
  MAGDA_CALIBRATION: ${MAGDA_CALIBRATION:-}
  MAGDA_PLANS: ${MAGDA_PLANS:-}
  MAGDA_HISTORY_MODEL: ${MAGDA_HISTORY_MODEL:-}
  MAGDA_MORTALITY_MODEL: ${MAGDA_MORTALITY_MODEL:-}

x-gpu: &gpu
  resources:
    reservations:
      devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  magda:
    <<: *magda
    profiles: [gpu]
    ports: ["${MAGDA_PUBLISH:-8000}:8000"]
    deploy: *gpu
    depends_on:
      <<: *database
      vllm: {condition: service_healthy}
    environment:
      <<: *service
      MAGDA_METHOD: live
      MAGDA_LLM_URL: http://vllm:8000/v1
      MAGDA_LLM_MODEL: mixtral
      MAGDA_LLM_API_KEY: ${VLLM_API_KEY:-}

  vllm:
    profiles: [gpu]
    image: vllm/vllm-openai:v0.36.0
    restart: unless-stopped
    ipc: host
    deploy: *gpu
    volumes: ["hub:/root/.cache/huggingface"]
    environment:
      <<: *hub
      VLLM_API_KEY: ${VLLM_API_KEY:-}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    # 0.85 leaves about 7 GB of an A40 for the image encoder.
    command: >-
      TheBloke/Mixtral-8x7B-Instruct-v0.1-GPTQ --revision main --dtype float16 --served-model-name mixtral
      --max-model-len 16384 --gpu-memory-utilization 0.85 --generation-config vllm --port 8000
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://localhost:8000/health')"]
      start_period: 60m

  magda-cpu:
    <<: *magda
    profiles: [cpu]
    ports: ["${MAGDA_PUBLISH:-8000}:8000"]
    environment: *service

  postgresql:
    profiles: [worklist]
    image: postgres:15
    restart: unless-stopped
    volumes: ["worklist:/var/lib/postgresql/data"]  # It publishes no port, so only these containers reach it.
    # Otherwise a failed statement would be logged with the patient's data in it.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: magda
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}  # PostgreSQL refuses to start without one
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, magda]
      interval: 5s
      start_period: 1m

  orthanc:
    profiles: [pacs]
    build:
      dockerfile_inline: |
        FROM debian:12-slim
        RUN apt-get update && apt-get install -y --no-install-recommends orthanc orthanc-dicomweb
        USER orthanc
    command: [/usr/sbin/Orthanc, /trial/orthanc.json]
    ports: ["127.0.0.1:8042:8042", "127.0.0.1:4242:4242"]
    configs:
      - {source: orthanc, target: /trial/orthanc.json}
      - {source: forward, target: /trial/forward.lua}

  listener:
    <<: *magda
    profiles: [pacs]
    network_mode: service:orthanc  # They share loopback, so nothing else can reach the listener.
    command: [listen, --encoder, compact, --guidelines, nih, --senders, ORTHANC@127.0.0.1]
    healthcheck:
      test: [CMD, python, -m, pynetdicom, echoscu, 127.0.0.1, "11112", -aet, ORTHANC]
      start_period: 10m
    environment:
      <<: [*hub, *worklist]
      MAGDA_DICOMWEB_URL: http://127.0.0.1:8042/dicom-web
      MAGDA_SETTLE_SECONDS: "2"

configs:
  orthanc:
    content: |
      {"StorageDirectory": "/tmp/orthanc", "RemoteAccessAllowed": true, "AuthenticationEnabled": false,
       "DicomModalities": {"magda": ["MAGDA", "127.0.0.1", 11112]}, "LuaScripts": ["/trial/forward.lua"],
       "Plugins": ["/usr/share/orthanc/plugins/libOrthancDicomWeb.so"]}
  forward:
    content: |
      function OnStoredInstance(id, tags)
        if tags['Manufacturer'] ~= 'magda' then SendToModality(id, 'magda') end
      end

volumes:
  magda:
  hub:
  worklist:
