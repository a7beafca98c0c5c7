# Built in dist/runner-image/, where `npm run build` puts this file beside the runner's code.
# Node 24.22.2 on Debian 12, for every platform. Docker lists each tag's digest in docker-library/repo-info.
ARG BASE_IMAGE=node:24-bookworm-slim@sha256:01d566e8d94d8c619591d78652babfccd3c6992a3dffa9ed5ab39e11cf6c70e9
FROM ${BASE_IMAGE}
USER root
# A repository's own image may be the base. This fails the deploy, where it would fail every beat.
RUN node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2020 ? 1 : 0)' \
  || { echo "The base image needs Node 20.20 or later." >&2; exit 1; }

# More Debian packages, for a team's toolchains.
ARG PACKAGES=""
# A checkout has its own settings for Git LFS, and none under `lfsPointers`. Rust's installer needs
# curl, and Rust, cgo and native modules need a compiler, which no version manager brings.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl g++ git git-lfs gpg \
    gpg-agent openssh-client make python3 python3-venv ${PACKAGES} \
  && git lfs uninstall --system --skip-repo \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --user-group --no-create-home --home-dir /work/box/home agent \
  && mkdir --mode=0711 /work

# mise installs each repository's own toolchains. Its package for one platform is only the program.
ARG MISE_VERSION=2026.9.15
RUN npm install --no-audit --no-fund --ignore-scripts --prefix /opt/mise --cache /tmp/npm \
    "@jdxcode/mise-linux-$(node -p process.arch)@${MISE_VERSION}" \
  && ln --symbolic --force /opt/mise/node_modules/.bin/mise /usr/local/bin/mise \
  && chmod -R a+rX /opt/mise \
  && rm -rf /tmp/npm

# Other makers' agents, as npm packages. They are installed by your build, under their own licences.
ARG ENGINES=""
RUN if [ -n "${ENGINES}" ]; then npm install --global ${ENGINES} && npm cache clean --force; fi

COPY *.js *.txt package.json /opt/downbeat/
COPY grammars /opt/downbeat/grammars/
# COPY keeps the modes that the builder's umask gave.
RUN chmod -R a+rX /opt/downbeat

# The supervisor stays root, so that it can run untrusted code as `agent`, out of reach of its secrets.
ENV DOWNBEAT_WORK_DIR=/work DOWNBEAT_AGENT_UID=10001
WORKDIR /work
ENTRYPOINT []
CMD ["node", "/opt/downbeat/runner.js"]
