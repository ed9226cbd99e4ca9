# One Jaunt with its built-in databases, for a proxy on this machine. docs/install.md has the steps.
name: jaunt

services:
  jaunt:
    image: jaunt:${VERSION:-0.0.0-dev}
    pull_policy: build
    build:
      context: ../../..
      args:
        VERSION: ${VERSION:-0.0.0-dev}
    environment:
      JAUNT_BASE_URL: ${BASE_URL:-http://127.0.0.1:8080}
      # A proxy on this machine arrives from Docker's private gateway. Remove this if you publish the port more widely.
      JAUNT_TRUSTED_PROXIES: ${JAUNT_TRUSTED_PROXIES:-private}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/jaunt
    restart: unless-stopped
    # Docker's ten seconds could cut off the storing of clicks.
    stop_grace_period: 5m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
