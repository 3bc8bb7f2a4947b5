FROM python:3.11-slim

RUN useradd --create-home --uid 10001 magda && install -d -o magda /data
COPY pyproject.toml README.md LICENSE /source/
COPY magda /source/magda
RUN pip install --no-cache-dir /source && rm -r /source

USER 10001
ENV MAGDA_CACHE=/data/cache MAGDA_STATE=/data/state MAGDA_SPOOL=/data/spool HF_HOME=/data/hub
VOLUME /data
EXPOSE 8000
# The first start downloads the encoder and builds its engine.
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import httpx; httpx.get('https://localhost:8000/ready', verify=False).raise_for_status()"]
ENTRYPOINT ["magda"]
CMD ["serve", "--host", "0.0.0.0"]
