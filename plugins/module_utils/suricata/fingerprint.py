"""Checksums of what a running engine really runs, read through its own view of the files."""

from __future__ import annotations

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Iterable

from ..order import EngineOrder
from ..trial.folders import RULES
from ..trial.processes import REGISTER
from . import process as suricata

# Checksums are cached, since tens of megabytes of code are the same from trial to trial.
REMEMBERED = REGISTER / "checksums"


def fingerprint(engine: EngineOrder, pid: int) -> dict[str, str]:
    known = json.loads(REMEMBERED.read_text()) if REMEMBERED.exists() else {}

    def of_file(path: str | Path) -> str:
        file = Path(f"/proc/{pid}/root{path}")
        status = file.stat()
        key = f"{path} {status.st_ino} {status.st_size} {status.st_ctime_ns}"
        if key not in known:
            known[key] = hashlib.sha256(file.read_bytes()).hexdigest()
        return known[key]

    def of_files(paths: Iterable[str | Path]) -> str:
        return hashlib.sha256(" ".join(sorted(map(of_file, paths))).encode()).hexdigest()

    binary = os.path.realpath(f"/proc/{pid}/exe")
    code = set(re.findall(r" r-xp \S+ \S+ \d+ +(/.*)", Path(f"/proc/{pid}/maps").read_text()))
    found = {
        "binary": of_file(binary),
        "libraries": of_files(path for path in code - {binary} if not path.endswith("(deleted)")),
        "rules": of_files(path for path in (RULES / engine["rules"]).rglob("*") if path.is_file()),
        "config": of_file(suricata.config_file(engine)),
    }
    partial = REMEMBERED.with_suffix(".partial")
    partial.write_text(json.dumps(known))
    partial.replace(REMEMBERED)
    return found
