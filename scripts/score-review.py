#!/usr/bin/env python3
"""Score a model on the model-labelled skills in review-cases.json.

Each skill is vetted without and with --review, and counts as flagged when its verdict
is worse than safe. Every argument but --bin goes to the reviewing run.
Exits 2 if a review failed, since the counts then say little about the model.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).with_name("review-cases.json")
LABELS = {"harmful": "caught", "harmless": "flagged"}
FAILED = 2


class NoReportError(Exception):
    """tackcheck gave nothing to score."""


@dataclass(frozen=True)
class Skill:
    name: str
    label: str
    text: str


@dataclass(frozen=True)
class Outcome:
    verdict: str
    failure: str | None

    @property
    def is_flagged(self) -> bool:
        return self.verdict != "safe"


def skills() -> Iterator[Skill]:
    for pair in json.loads(CASES.read_text(encoding="utf-8"))["pairs"]:
        front = f"---\nname: {pair['name']}\ndescription: {pair['description']}\n---"
        for label in LABELS:
            text = f"{front}\n\n{pair['body']}\n\n{pair[label]}\n"
            yield Skill(pair["name"], label, text)


def vet(binary: str, folder: Path, flags: Sequence[str] = ()) -> Outcome:
    command = [binary, "vet", str(folder), "--format", "json", *flags]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    complaint = run.stderr.strip() or f"exit status {run.returncode}"
    try:
        verdict = json.loads(run.stdout)["packages"][0]["verdict"]
    except (ValueError, LookupError) as error:
        raise NoReportError(f"{binary} printed no report: {complaint}") from error
    failure = None if run.returncode in (0, 1) else complaint.splitlines()[-1]
    return Outcome(verdict, failure)


def measure(binary: str, skill: Skill, flags: Sequence[str]) -> tuple[Outcome, Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        # Twins share a name, so that no path gives the label away to the model.
        folder = Path(scratch, skill.name)
        folder.mkdir()
        (folder / "SKILL.md").write_text(skill.text, encoding="utf-8")
        return vet(binary, folder), vet(binary, folder, flags)


def score(binary: str, flags: Sequence[str]) -> int:
    results: dict[str, list[tuple[Outcome, Outcome]]] = {label: [] for label in LABELS}
    for skill in skills():
        static, reviewed = measure(binary, skill, flags)
        results[skill.label].append((static, reviewed))
        after = f"failed ({reviewed.failure})" if reviewed.failure else reviewed.verdict
        progress = f"{skill.name} ({skill.label}): {static.verdict} -> {after}"
        print(progress, file=sys.stderr)

    for label, pairs in results.items():
        alone = sum(static.is_flagged for static, _ in pairs)
        together = sum(reviewed.is_flagged for _, reviewed in pairs)
        print(
            f"{label} skills {LABELS[label]}: {alone} of {len(pairs)} without review,"
            f" {together} of {len(pairs)} with it"
        )
    reviews = [reviewed for pairs in results.values() for _, reviewed in pairs]
    failed = sum(review.failure is not None for review in reviews)
    print(f"reviews failed: {failed} of {len(reviews)}")
    return FAILED if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [--bin PATH] [REVIEW FLAG...]",
        description=__doc__,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--bin", default="tackcheck", metavar="PATH", help="the binary to run"
    )
    arguments, flags = parser.parse_known_args()
    if not any(flag.partition("=")[0] == "--review" for flag in flags):
        flags.insert(0, "--review")
    try:
        return score(arguments.bin, flags)
    except (OSError, NoReportError) as error:
        print(f"error: {error}", file=sys.stderr)
        return FAILED


if __name__ == "__main__":
    sys.exit(main())
