"""Where a host keeps a sweep's files, and how a trial's logs leave it."""

from __future__ import annotations

import gzip
import json
import secrets
import shutil
import tarfile
from pathlib import Path
from typing import Any

STATE = Path("/var/lib/suribench")
CONFIGS = STATE / "configs"
RULES = STATE / "rules"
TRACES = STATE / "traces"
# In an archive of rules, what the engine may write to. Each trial gets a new copy below its logs.
DATA = "suribench-data"
COMPRESS_ABOVE_BYTES = 8 << 20


class TrialFolder:
    """The files of the one trial that a receiver or a sender is running."""

    def __init__(self, side: str) -> None:
        self.side = side
        self.root = STATE / side
        self.logs = self.root / "logs"

    def remove(self) -> None:
        if self.root.exists():
            shutil.rmtree(self.root)

    def create(self, ticket: str | None = None) -> None:
        """Make the folder. With a ticket, a later run can tell which trial the logs belong to."""
        self.remove()
        for folder, mode in ((STATE, 0o755), (self.root, 0o711), (self.logs, 0o700)):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        if ticket:
            (self.root / "ticket").write_text(ticket)

    def ticket(self) -> str | None:
        file = self.root / "ticket"
        return file.read_text() if file.exists() else None

    def finish(self) -> None:
        (self.root / "finished").touch()

    def is_finished(self) -> bool:
        return (self.root / "finished").exists()

    def write(self, name: str, record: dict[str, Any]) -> None:
        """Another process may be waiting for the record, so it appears whole."""
        partial = self.root / f"{name}.partial"
        partial.write_text(json.dumps(record) + "\n")
        partial.replace(self.logs / f"{name}.json")

    def has(self, name: str) -> bool:
        return (self.logs / f"{name}.json").exists()

    def read(self, name: str) -> dict[str, Any]:
        return json.loads((self.logs / f"{name}.json").read_text())

    def remove_archives(self) -> None:
        for archive in self.root.glob("*.tar"):
            archive.unlink()

    def pack(self) -> str:
        """Make one archive of the logs. The SSH user can read it without sudo, by a name that nobody can guess."""
        self.remove_archives()
        # A sensor's datasets and packets are not for publishing.
        shutil.rmtree(self.logs / DATA, ignore_errors=True)
        for log in list(self.logs.glob("eve*.json")):
            if log.is_file() and not log.is_symlink() and log.stat().st_size > COMPRESS_ABOVE_BYTES:
                with log.open("rb") as plain, gzip.open(f"{log}.gz", "wb", compresslevel=1) as packed:
                    shutil.copyfileobj(plain, packed, 1 << 20)
                log.unlink()
        archive = self.root / f"{secrets.token_hex(16)}.tar"
        with tarfile.open(archive, "w") as tar:
            for log in self.logs.iterdir():
                tar.add(log, log.name)
        archive.chmod(0o644)
        return str(archive)
