"""The repositories that the benchmark runs on.

The typical one has the medians of 70 public repositories: 18 agent files of 93 KB in
all, a CLAUDE.md of 3.7 KB, and skills of 6.4 KB.
"""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from content import Writer

Files = dict[str, str]
SETTINGS = ".claude/settings.json"
FILES_IN_A_FOLDER = 20


def typical(files: int) -> Files:
    """The usual configuration, among enough source code to make this many files."""
    writer = Writer()
    tree = {
        "CLAUDE.md": writer.page(3_700),
        "AGENTS.md": writer.page(3_700),
        SETTINGS: writer.settings(10),
        ".mcp.json": writer.servers(),
        ".claude/hooks/format.sh": writer.script("sh", 1_000),
    }
    for name in ("reviewer", "tester"):
        tools = "tools: Read, Grep, Glob\nmodel: sonnet\n"
        tree[f".claude/agents/{name}.md"] = writer.described(name, 5_000, tools)
    for name in ("release", "triage"):
        tree[f".claude/commands/{name}.md"] = writer.described(name, 5_000)
    tree |= skills(3, ".claude/skills")
    for index in range(files - len(tree)):
        folder = index // FILES_IN_A_FOLDER
        path = f"src/package{folder // 50}/module{folder}/file{index}.ts"
        tree[path] = f"export const value{index} = {index};\n"
    return tree


def skills(count: int, folder: str = "skills") -> Files:
    """Skills of a page, a reference page and a script each."""
    writer, tree = Writer(2), {}
    for index in range(count):
        name, language = f"skill-{index}", ("py", "sh", "js")[index % 3]
        root = f"{folder}/{name}"
        tree[f"{root}/SKILL.md"] = writer.described(name, 6_400)
        tree[f"{root}/references/notes.md"] = writer.page(8_000)
        tree[f"{root}/scripts/main.{language}"] = writer.script(language, 4_000)
    return tree


def one_script(extension: str, size: int) -> Files:
    writer = Writer()
    return {
        ".claude/skills/big/SKILL.md": writer.described("big", 500),
        f".claude/skills/big/scripts/main.{extension}": writer.script(extension, size),
    }


def configuration_edit(tree: Files) -> Files:
    """One more allow rule, and one more paragraph of instructions."""
    settings = json.loads(tree[SETTINGS])
    settings["permissions"]["allow"].append("Bash(npm run lint)")
    return {
        SETTINGS: json.dumps(settings, indent=2) + "\n",
        "CLAUDE.md": tree.get("CLAUDE.md", "") + "\nRun `npm run lint` last.\n",
    }


def source_edit(tree: Files) -> Files:
    """An edit to one source file, and a new one beside it."""
    path = next(path for path in reversed(tree) if path.startswith("src/"))
    return {path: "export {};\n", path.replace(".ts", ".test.ts"): "export {};\n"}


def write(root: Path, tree: Mapping[str, str]) -> Path:
    for path, text in tree.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def commit(root: Path, tree: Files) -> Path:
    """A repository of one commit, packed as a clone is."""
    write(root, tree)
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "-c", "core.bigFileThreshold=0", "add", ".")
    git(root, "commit", "--quiet", "--message=Start")
    git(root, "gc", "--quiet")
    return root


def stage(root: Path, edit: Files) -> None:
    """Makes `edit` all that is staged."""
    git(root, "reset", "--quiet", "--hard")
    write(root, edit)
    git(root, "add", "--", *edit)


def git(root: Path, *arguments: str) -> None:
    settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"]
    options = [word for setting in settings for word in ("-c", setting)]
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *options, *arguments], cwd=root, env=environment, check=True)
