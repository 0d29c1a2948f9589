#!/usr/bin/env bash
# Runs the real Claude Code, Codex and OpenCode against a scripted model, with no network but loopback. Linux only.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5)
programs=${MUSTER_TEST_PROGRAMS:-${XDG_CACHE_HOME:-$HOME/.cache}/muster/programs}
arch=$(node -p process.arch)

mkdir -p "$programs/bin"
# Their install scripts only copy the native program into place, so it is linked instead.
npm install --prefix "$programs" --ignore-scripts --no-audit --no-fund --save-exact "${packages[@]}"
ln -sf "../node_modules/@anthropic-ai/claude-code-linux-$arch/claude" "$programs/bin/claude"
ln -sf ../node_modules/@openai/codex/bin/codex.js "$programs/bin/codex"
ln -sf "../node_modules/opencode-linux-$arch/bin/opencode" "$programs/bin/opencode"

# Not under /tmp, where Codex will not set up its sandbox's helpers, and lets any command write.
scratch=$(mktemp -d "$programs/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
as_root=$([ "$(id -u)" = 0 ] || echo --map-root-user)
unshare --net $as_root sh -c 'ip link set lo up && exec "$@"' sh \
  env -i PATH="$programs/bin:$PATH" HOME="$scratch" NO_COLOR=1 \
  node_modules/.bin/vitest run --config test/runners/real/vitest.config.ts "$@"
