# docker build --build-arg VERSION=1.2.3 --tag jaunt:1.2.3 .
FROM golang:1.26-bookworm AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=0.0.0-dev
RUN --mount=type=cache,target=/root/.cache/go-build \
    deploy/release --no-deb --fast --out /release "$VERSION" \
    && tar -xzf /release/*.tar.gz -C /release --strip-components 1

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 jaunt \
    && useradd --no-log-init --uid 10001 --gid jaunt --home-dir /var/lib/jaunt --no-create-home --shell /usr/sbin/nologin jaunt \
    && install -d -m 700 -o jaunt -g jaunt /var/lib/jaunt
COPY --from=build /release/jaunt /usr/local/bin/
COPY --from=build /release/LICENSE /release/THIRD-PARTY-LICENSES /usr/local/share/doc/jaunt/

# With the format "text", the first start would log a link that signs in as the administrator.
ENV JAUNT_DATA=/var/lib/jaunt JAUNT_LISTEN=:8080 JAUNT_LOG_FORMAT=json
# Kubernetes can tell only of a number that it is not root.
USER 10001:10001
VOLUME /var/lib/jaunt
EXPOSE 8080
# The first start after an upgrade may migrate for long.
HEALTHCHECK --interval=10s --timeout=5s --start-period=1h \
    CMD ["sh", "-c", "curl --fail --silent --show-error --noproxy '*' http://127.0.0.1:${JAUNT_LISTEN##*:}/-/healthy || exit 1"]
ENTRYPOINT ["jaunt"]
CMD ["serve"]
