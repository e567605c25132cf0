"""Running playbooks and commands on the embedded lab, for the benchmarks."""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import suribench
import yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "collections"))

SSH_CONFIG = "/var/lib/suribench-labs/embedded/access/ssh_config"

# What was measured, and whether it meets its target.
Figures = Iterator[tuple[str, bool]]


def timed(log: Path, *command: object, **options: Any) -> float:
    began = time.perf_counter()
    with log.open("w") as output:
        done = subprocess.run(
            map(str, command), check=False, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{log.read_text()[-3000:]}")
    return time.perf_counter() - began


def play(playbook: str, matrix: dict[str, Any], results: Path) -> float:
    results.with_suffix(".yml").write_text(yaml.safe_dump(matrix))
    given = {"matrix": results.with_suffix(".yml"), "results": results}
    program = Path(sys.executable).with_name("ansible-playbook")
    return timed(results.with_suffix(".log"), program, playbook, "-e", json.dumps(given, default=str), cwd=ROOT)


def searched(matrix: dict[str, Any], results: Path) -> tuple[float, Any]:
    """The seconds that a search of one cell takes, and its row of summary.csv."""
    return play("playbooks/search.yml", matrix, results), suribench.load(results).summary.iloc[0]


def on_host(host: str, script: str, given: bytes = b"") -> str:
    ssh = ["ssh", "-F", SSH_CONFIG, "-oClearAllForwardings=yes", host, f"sudo sh -c {shlex.quote(script)}"]
    return subprocess.run(ssh, input=given, check=True, capture_output=True).stdout.decode()
