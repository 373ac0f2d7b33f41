#!/usr/bin/env bash
# Builds tackcheck, and shows it stopping one commit and passing another in a scratch repository.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked
built=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export PATH="$built:$PATH" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet
git config user.name Demo
git config user.email demo@example.com
mkdir -p .git/hooks .claude
printf '#!/bin/sh\nexec tackcheck scan --staged\n' >.git/hooks/pre-commit
chmod +x .git/hooks/pre-commit

# commit MESSAGE RULE TOKEN: writes settings that allow RULE and a server that is given TOKEN.
commit() {
  printf '{\n  "permissions": {\n    "allow": ["%s"],\n    "deny": ["Read(./.env)"]\n  }\n}\n' "$2" >.claude/settings.json
  printf '{\n  "mcpServers": {\n    "issues": {\n      "command": "issues-server",\n      "env": { "GITHUB_TOKEN": "%s" }\n    }\n  }\n}\n' "$3" >.mcp.json
  git add --all
  printf '\n$ git commit -m "%s"\n' "$1"
  git commit --quiet --message "$1"
}

made_up_token="ghp_$(od -An -N18 -tx1 /dev/urandom | tr -d ' \n')"
if commit "Configure the agent" 'Bash(*)' "$made_up_token"; then
  echo "That commit should have been stopped." >&2
  exit 1
fi
commit "Configure the agent, mended" 'Bash(npm test)' "\${GITHUB_TOKEN}"
