"""Trials between their order and their commit. Each has a hidden folder, in which a later run finds it."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ....analysis.suribench.record import Trial
from ....analysis.suribench.store import write_trial
from ...module_utils.order import Order
from ..digest import digest
from ..errors import InputError
from ..judge.judge import judge

ORDER_FILE = "asked.json"


def pending_folder(results: Path, trial_id: str) -> Path:
    return results / "trials" / f".{trial_id}"


def ticket(run: str | None, trial_id: str) -> str:
    """What a host knows a trial by. Another run, or another results folder, may use the same id."""
    return digest(run, trial_id)


def place_order(order: Order) -> None:
    Path(order["folder"]).mkdir(parents=True, exist_ok=True)
    # The results may be moved, or published.
    Path(order["folder"], ORDER_FILE).write_text(json.dumps({**order, "folder": ""}) + "\n")


def read_order(folder: Path) -> Order:
    order: Order = json.loads((folder / ORDER_FILE).read_text())
    return {**order, "folder": str(folder)}


def commit(folder: Path) -> Trial:
    """Judge a fetched trial, and make it part of the results by one rename."""
    trial = judge(read_order(folder), folder)
    write_trial(trial, folder)
    # After a power cut, a renamed folder may hold empty files. The record at least must be whole.
    with (folder / "trial.json").open() as record:
        os.fsync(record.fileno())
    folder.rename(folder.with_name(trial.id))
    return trial


def open_orders(results: Path) -> list[Order]:
    """The orders that earlier runs left open. Without a whole order and its ticket, no logs can be found."""
    orders = []
    for file in results.glob(f"trials/.*/{ORDER_FILE}"):
        with contextlib.suppress(ValueError):
            orders.append(read_order(file.parent))
    return [order for order in orders if order.get("ticket")]


def recoverable(orders: Iterable[Order], cells: Collection[str], kept: Mapping[str, list[str]]) -> list[Order]:
    """The open orders whose hosts have all kept their logs. `kept` has each host's tickets."""
    return [o for o in orders if o["cell"] in cells and all(o["ticket"] in kept.get(h, ()) for h in hosts_of(o))]


def hosts_of(order: Order) -> list[str]:
    senders = [share["sender"] for share in order["traffic"].get("shares", ())] or [order["sender"]]
    return [order["receiver"], *senders] if order["traffic"]["interfaces"] else [order["receiver"]]


def commit_recovered(order: Order) -> bool:
    """A host that lost power may hold empty files, which cannot be judged."""
    with contextlib.suppress(InputError, LookupError, ValueError):
        return bool(commit(Path(order["folder"])))
    return False


def discard_pending(folder: Path) -> None:
    """Delete what there is of the trials that were ordered and never committed."""
    for pending in folder.glob("trials/.*"):
        if pending.is_dir():
            shutil.rmtree(pending)
