#!/usr/bin/env bash
# Installs what `npm run test:system` needs. Into .tools/: moto, Node 24, PostgreSQL, Gitea, git-lfs,
# cfn-lint, pnpm, Claude Code, Codex, two MCP servers, and a stand-in for the runner's base image. From Debian: the sandboxes' programs,
# Chromium, tmux, gpg and OpenSSH.
# It needs root on Debian or Ubuntu, and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools

conda_install() {
  local name=$1 program=$2
  shift 2
  [ -x "$tools/$name/bin/$program" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "$name comes from conda-forge. Install micromamba, and run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$tools/$name" --override-channels --channel conda-forge "$@"
}

from_conda() {
  conda_install node24 node "nodejs=24"
  conda_install moto moto_server "moto=5.1" docker-py flask flask-cors
  conda_install postgres initdb postgresql
  conda_install gitea gitea gitea git-lfs
}

# It uses moto's Python, so that the machine needs none.
cfn_lint() {
  [ -x "$tools/cfn-lint/bin/cfn-lint" ] && return
  "$tools/moto/bin/python" -m venv "$tools/cfn-lint"
  "$tools/cfn-lint/bin/pip" install --quiet --disable-pip-version-check cfn-lint==1.64.0
}

from_npm() {
  [ -x "$tools/npm/node_modules/.bin/codex" ] && return
  npm install --silent --no-audit --prefix "$tools/npm" \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 pnpm@10
}

mcp_servers() {
  [ -x "$tools/mcp/node_modules/.bin/playwright-mcp" ] && return
  npm install --silent --no-audit --ignore-scripts --prefix "$tools/mcp" \
    @modelcontextprotocol/server-everything@2026.8.31 @playwright/mcp@0.0.88
}

mkdir -p "$tools"
{ from_conda; cfn_lint; } &
conda=$!
{ from_npm; mcp_servers; } &
npm=$!

packages=(podman runc runsc debootstrap bubblewrap socat ripgrep iproute2 chromium chromium-headless-shell tmux gpg gpg-agent openssh-client)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends "${packages[@]}"
fi

# Like node:24-slim: a minimal Debian with Node 24. The tests pull no image.
root=
if [ ! -f "$tools/base.tar" ]; then
  root=$(mktemp -d)
  trap 'rm -rf "$root"' EXIT
  debootstrap --variant=minbase bookworm "$root" >/dev/null
  chmod 755 "$root"
  rm -rf "$root"/var/cache/apt/archives/*.deb
fi

wait "$conda"
wait "$npm"

if [ -n "$root" ]; then
  mkdir "$root/opt/node"
  cp -a "$tools/node24/bin" "$tools/node24/lib" "$root/opt/node/"
  ln -s /opt/node/bin/node /opt/node/bin/npm "$root/usr/local/bin/"
  tar --create --file "$tools/base.tar.part" --directory "$root" .
  mv "$tools/base.tar.part" "$tools/base.tar"
fi
