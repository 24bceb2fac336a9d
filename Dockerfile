FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY requirements.lock .
RUN python -m venv --without-pip /opt/plan-panel \
    && pip --python /opt/plan-panel/bin/python install --no-deps --requirement requirements.lock
COPY . .
RUN pip --python /opt/plan-panel/bin/python install --no-deps .

FROM python:3.11-slim-bookworm
# Debian serves only its newest build, so a pinned version would break at each security update.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /data plan-panel \
    && install --directory --owner plan-panel --mode 700 /data /code
COPY --from=build /opt/plan-panel /opt/plan-panel
ENV PATH="/opt/plan-panel/bin:$PATH" PLAN_PANEL_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s --timeout=5s \
    CMD ["python", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["plan-panel"]
CMD ["serve", "--host", "0.0.0.0"]
