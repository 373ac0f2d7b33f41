ARG BUILD_IMAGE=docker.io/library/rust:1.95-bookworm
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out

FROM ${BASE_IMAGE}
# git reads the repositories that libgit2 cannot, and deepens a shallow checkout.
# Debian removes superseded versions from its archive, so pinning them would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/bin/tackcheck /usr/local/bin/tackcheck
# No USER: a mounted repository may be readable by its owner alone. Pass --user to run as that owner.
WORKDIR /repo
ENTRYPOINT ["tackcheck"]
CMD ["scan"]
