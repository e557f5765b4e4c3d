# Build from the repository's root: docker build -f docker/Dockerfile -t rankagg-graph .
FROM python:3.11-slim AS build
ARG EXTRAS=excel,gis,power,water
COPY . /source
RUN python -m venv /opt/rankagg && /opt/rankagg/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

# There is no Java here: the image works with the Neo4j that NEO4J_URI names.
FROM python:3.11-slim
RUN useradd --create-home --uid 10001 rankagg && install -d -o rankagg /home/rankagg/.cache
COPY --from=build /opt/rankagg /opt/rankagg
ENV PATH=/opt/rankagg/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /jobs
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["rankagg"]
CMD ["serve", "jobs.toml", "--host", "0.0.0.0", "--port", "8000"]
