"""Trials between their order and their commit. Each has a hidden folder, in which a later run finds it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path

from ....analysis.suribench.record import Trial
from ....analysis.suribench.recorded import judge
from ..errors import InputError
from .design import digest
from .hosts import Json
from .results import store_trial

ASKED = "asked.json"


def pending_folder(results: Path, trial_id: str) -> Path:
    return results / "trials" / f".{trial_id}"


def ticket(run: str | None, trial_id: str) -> str:
    """What a host knows a trial by. Another run, or another results folder, may use the same id."""
    return digest(run, trial_id)


def place_order(results: Path, order: Json) -> Json:
    """Return the order with its `folder`, and with the ticket that its hosts keep beside its logs."""
    marked, folder = {"ticket": ticket(order["run"], order["id"])}, pending_folder(results, order["id"])
    traffic = order["traffic"] | marked
    if "shares" in traffic:
        traffic["shares"] = [share | marked for share in traffic["shares"]]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ASKED).write_text(json.dumps({**order, "traffic": traffic}) + "\n")
    return {**order, "traffic": traffic, "folder": str(folder)}


def commit(folder: Path, order: Json, tolerances: Json) -> Trial:
    """Judge a fetched trial, and make it part of the results by one rename."""
    # On a full disk, the order must outlast this.
    (folder / "asked.partial").write_text(json.dumps({**order, "tolerances": tolerances}) + "\n")
    (folder / "asked.partial").replace(folder / ASKED)
    trial = judge(folder)
    store_trial(trial, folder)
    folder.rename(folder.with_name(trial.id))
    return trial


def open_orders(results: Path) -> dict[Path, Json]:
    """Those that earlier runs have left, by folder. Without a whole order and its ticket, no logs can be found."""
    orders = {}
    for file in results.glob(f"trials/.*/{ASKED}"):
        with contextlib.suppress(ValueError):
            orders[file.parent] = json.loads(file.read_text())
    return {folder: order for folder, order in orders.items() if "ticket" in order["traffic"]}


def recoverable(results: Path, cells: Collection[str], kept: Mapping[str, list[str]]) -> dict[Path, Json]:
    """The open orders whose hosts have all kept their logs. `kept` has each host's tickets."""
    return {
        folder: order
        for folder, order in open_orders(results).items()
        if order["cell"] in cells and all(order["traffic"]["ticket"] in kept.get(h, ()) for h in hosts_of(order))
    }


def hosts_of(order: Json) -> list[str]:
    traffic = order["traffic"]
    senders = [share["sender"] for share in traffic.get("shares", ())] or [order["sender"]]
    return [order["receiver"], *senders] if traffic["interfaces"] else [order["receiver"]]


def commit_recovered(orders: Mapping[Path, Json], tolerances: Json) -> list[Trial]:
    trials = []
    for folder, order in orders.items():
        try:
            trials.append(commit(folder, order, tolerances))
        except (InputError, LookupError, ValueError):
            # A host that lost power may hold empty files. The repetition is then run again.
            continue
    return trials
