# The API and the runners share this image. From the root of a checkout:
#   docker build --file docker/Dockerfile --tag ergodic .

FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
# The package as it is published, with the dependencies of the lock file. The last flag leaves out
# Prisma's command and TypeScript, which Prisma's client names as peers and does not load.
RUN npm pack \
 && tar --extract --no-same-owner --file ergodic-*.tgz \
 && cp package-lock.json package/
WORKDIR /source/package
RUN npm ci --omit=dev --ignore-scripts \
 && npm prune --omit=dev --ignore-scripts --legacy-peer-deps

# The cuda back end compiles its kernels with NVRTC, and needs nothing else of the toolkit.
# The host's driver must be of the same major version, or a later one.
FROM mambaorg/micromamba:2.3.2 AS nvrtc
ARG CUDA_VERSION=12.9
RUN micromamba create --yes --prefix /tmp/cuda --override-channels --channel conda-forge "cuda-nvrtc=${CUDA_VERSION}" \
 && mkdir /tmp/nvrtc \
 && cp --no-dereference /tmp/cuda/targets/*/lib/libnvrtc.so.* /tmp/cuda/targets/*/lib/libnvrtc-builtins.so.* /tmp/nvrtc/

FROM node:24-bookworm-slim
# The cpu back end compiles its kernels with gcc, and a job of several ranks needs MPI.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends gcc libc6-dev libopenmpi-dev openmpi-bin \
 && rm -rf /var/lib/apt/lists/*
COPY --from=nvrtc --chown=root:root /tmp/nvrtc /opt/cuda/lib
COPY --from=build /source/package /usr/local/lib/ergodic
COPY docker/health.js /usr/local/lib/ergodic/health.js
RUN chmod +x /usr/local/lib/ergodic/dist/cli/main.js \
 && ln -s /usr/local/lib/ergodic/dist/cli/main.js /usr/local/bin/ergodic \
 && install -d -o node -g node /var/cache/ergodic /var/lib/ergodic
ENV XDG_CACHE_HOME=/var/cache NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER node
EXPOSE 7420
ENTRYPOINT ["ergodic"]
CMD ["serve", "--host", "0.0.0.0"]
