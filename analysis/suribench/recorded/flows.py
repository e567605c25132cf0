"""How a trial's flows were made. The sender's memory decides that, and no factor shows it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


def reused_copies(traffic: dict[str, Any]) -> int | None:
    """How many distinct copies of the trace were sent over and over. None where no flow was sent twice."""
    if not traffic.get("flows_reused"):
        return None
    replays = traffic.get("replays", ())
    return len({name for replay in replays for name in replay["files"]}) or None


def stored_copies(folder: Path, unknown: int | None = None) -> int | None:
    """The same for a stored trial, from its order. An offline trial's order may not list them."""
    try:
        traffic = json.loads((folder / "asked.json").read_bytes())["traffic"]
        return reused_copies(traffic) or (unknown if traffic["flows_reused"] else None)
    except (OSError, ValueError, LookupError, TypeError):
        return unknown
