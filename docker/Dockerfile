FROM python:3.14-slim

RUN useradd --create-home --uid 10001 magda && install -d -o magda /data
COPY pyproject.toml README.md LICENSE /source/
COPY magda /source/magda
COPY docker/healthcheck.py /healthcheck.py
# pyjpegls, which highdicom needs, has no wheel for this Python.
RUN apt-get update && apt-get install -y --no-install-recommends g++ \
    && pip install --no-cache-dir "/source[evaluate,open-clip,postgresql]" \
    && apt-get purge -y --auto-remove g++ && rm -r /source /var/lib/apt/lists

USER 10001
ENV MAGDA_CACHE=/data/cache MAGDA_STATE=/data/state MAGDA_SPOOL=/data/spool HF_HOME=/data/hub
VOLUME /data
EXPOSE 8000
# The first start downloads the encoders and builds their engines.
HEALTHCHECK --start-period=10m CMD ["python", "/healthcheck.py"]
ENTRYPOINT ["magda"]
CMD ["serve", "--host", "0.0.0.0"]
