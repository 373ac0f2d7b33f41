"""Seeded, harmless text of the kinds that agent configuration holds."""

import json
from collections.abc import Callable
from random import Random

NOUNS = [
    "handler",
    "schema",
    "migration",
    "cache",
    "token",
    "session",
    "queue",
    "fixture",
    "endpoint",
    "bundle",
    "worker",
    "config",
    "request",
    "report",
    "client",
    "module",
    "branch",
    "release",
    "index",
    "key",
]
VERBS = [
    "check",
    "update",
    "render",
    "parse",
    "validate",
    "build",
    "format",
    "publish",
    "load",
    "merge",
]
SENTENCES = (
    "Always {verb} the {noun} before you touch the {other}.",
    "The {noun} lives in `src/{other}/{noun}.ts`, and its tests sit beside it.",
    "Do not {verb} a {noun} by hand; use `npm run {verb}` instead.",
    "If the {noun} is stale, {verb} the {other} first and then try again.",
    "When the user asks about a {noun}, read [the notes](docs/{other}.md) first.",
    "Each {noun} has one {other}, which the service keeps for {number} minutes.",
    "Prefer small functions that {verb} one {noun} — they are easier to review.",
    "**Important:** never commit a generated {noun} or a local {other} file.",
    "See https://docs.example.com/{noun}/{other} for every option.",
    'A failure reads "cannot {verb} {noun}", which usually means a missing {other}.',
)
COMMANDS = (
    "npm run {verb} -- --filter {noun}",
    "git diff --stat main -- src/{noun}",
    "python -m pytest tests/test_{noun}.py -k {other}",
    "make {verb}-{noun}",
    "cargo test -p {noun} {other}",
    "docker compose logs --tail {number} {noun}",
    "curl -s http://localhost:8080/{noun}/{other} | jq .status",
    "rm -rf build/{noun}",
)
SHELL = """
{verb}_{noun}_{serial}() {{
  local target="${{1:-build/{noun}}}"
  if [ ! -d "$target" ]; then
    echo "no {noun} in $target" >&2
    return 1
  fi
  find "$target" -name '*.{other}' | sort | head -n {number}
}}
{verb}_{noun}_{serial} "out/{other}"
"""
PYTHON = '''
def {verb}_{noun}_{serial}(path, limit={number}):
    """Read the {noun} records, and keep those that have a {other}."""
    with open(os.path.join(path, "{noun}.json")) as source:
        records = json.load(source)
    kept = [record for record in records if record.get("{other}")]
    if len(kept) > limit:
        print(f"too many of {noun}: {{len(kept)}}", file=sys.stderr)
    return kept[:limit]


{noun}_{serial} = {verb}_{noun}_{serial}("data")
'''
JAVASCRIPT = """
function {verb}_{noun}_{serial}(folder) {{
  const records = JSON.parse(fs.readFileSync(`${{folder}}/{noun}.json`, "utf8"));
  const kept = records.filter((record) => record.{other} !== undefined);
  console.log("{noun}:", kept.length);
  return kept.slice(0, {number});
}}
const {noun}_{serial} = {verb}_{noun}_{serial}("data");
"""
SCRIPTS = {
    "sh": ("#!/bin/sh\nset -eu\n", SHELL),
    "py": ("import json\nimport os\nimport sys\n", PYTHON),
    "js": ('const fs = require("fs");\n', JAVASCRIPT),
}


class Writer:
    """Writes the same text for the same seed."""

    def __init__(self, seed: int = 1) -> None:
        self.random = Random(seed)
        self.serial = 0

    def page(self, size: int) -> str:
        """Markdown of paragraphs, lists, tables and fenced commands."""
        return self._grow("# Notes\n", size, self._section)

    def described(self, name: str, size: int, extra: str = "") -> str:
        """A page under the front matter of a skill, an agent or a command."""
        description = self._fill("Use when asked to {verb} a {noun} or its {other}.")
        front = f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n"
        return front + self.page(size)

    def script(self, extension: str, size: int) -> str:
        start, function = SCRIPTS[extension]
        return self._grow(start, size, lambda: self._fill(function))

    def settings(self, rules: int) -> str:
        """Settings with this many allow rules, half as many deny rules and a hook."""
        allow = [self._fill("Bash(make {verb}-{serial}:*)") for _ in range(rules)]
        deny = [self._fill("Read(./{noun}-{serial}/**)") for _ in range(rules // 2)]
        hook = {"type": "command", "command": "sh .claude/hooks/format.sh"}
        settings = {
            "permissions": {"allow": allow, "deny": deny},
            "hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [hook]}]},
        }
        return json.dumps(settings, indent=2) + "\n"

    def servers(self) -> str:
        servers = {
            "docs": {"type": "http", "url": "https://mcp.example.com/docs"},
            "files": {"command": "npx", "args": ["-y", "@example/files@1.2.3", "."]},
        }
        return json.dumps({"mcpServers": servers}, indent=2) + "\n"

    def _section(self) -> str:
        prose = " ".join(self._some(SENTENCES, 3))
        items = "".join(f"- {item}\n" for item in self._some(SENTENCES, 3))
        block = "\n".join(self._some(COMMANDS, 2))
        rows = "".join(self._fill("| `{noun}` | {verb} the {other} |\n") for _ in "ab")
        ending = self.random.choice(
            (f"```bash\n{block}\n```\n", f"| Name | Use |\n|---|---|\n{rows}")
        )
        return self._fill("\n## The {noun}\n\n") + f"{prose}\n\n{items}\n{ending}"

    def _some(self, templates: tuple[str, ...], count: int) -> list[str]:
        return [self._fill(each) for each in self.random.sample(templates, count)]

    def _fill(self, template: str) -> str:
        self.serial += 1
        noun, other = self.random.sample(NOUNS, 2)
        verb, number = self.random.choice(VERBS), self.random.randint(2, 90)
        return template.format(
            noun=noun, other=other, verb=verb, number=number, serial=self.serial
        )

    @staticmethod
    def _grow(start: str, size: int, part: Callable[[], str]) -> str:
        parts, length = [start], len(start)
        while length < size:
            parts.append(part())
            length += len(parts[-1])
        return "".join(parts)
