# docs/how-to/growing.md says how to run this image.
FROM debian:trixie-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates libgomp1 python3-venv tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /data kernova \
    && install --directory --owner kernova --group kernova --mode 700 /data

COPY pyproject.toml README.md /src/
COPY kernova_client /src/kernova_client
COPY kernovad /src/kernovad
COPY systemd /src/systemd
ARG EXTRAS=""
RUN python3 -m venv /opt/kernova && /opt/kernova/bin/pip install --no-cache-dir "/src${EXTRAS}"

ENV PATH=/opt/kernova/bin:$PATH
ENV KERNOVA_DATA_DIR=/data
ENV XDG_CACHE_HOME=/data/cache
ENV KERNOVA_GATEWAY__HOST=0.0.0.0
ENV KERNOVA_GATEWAY__PORT=4555
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 4555

HEALTHCHECK --start-period=5m CMD ["kernovad", "call", "ping", "--url", "unix:///data/kernova.sock"]
# The first process of a container must collect orphans, and ignores any signal that it has no handler for yet.
ENTRYPOINT ["tini", "--", "kernovad"]
CMD ["start"]
