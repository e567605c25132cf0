"""The receiver's steps around a search's probe. They leave files like a trial's, for the same judge."""

from __future__ import annotations

import contextlib
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any, Callable

from ..errors import GuestLost, HostError
from ..suricata import probe
from . import claim
from .folders import TrialFolder
from .processes import detach, registered

if TYPE_CHECKING:
    from ..setups.bare import Bare

# The probe's watcher has a folder of its own, which may be in a guest.
FETCHED = TrialFolder("receiver/fetched")
START_ERROR = TrialFolder("receiver").root / "start-error"


def start_in_background(start: Callable[[], Any]) -> None:
    """The first probe waits for this."""
    detach("receiver", "starter", start, START_ERROR)


def arm(setup: Bare) -> dict[str, Any]:
    claim.renew()
    for starter in registered("receiver", "starter"):
        starter.has_ended_within(2 * setup.timeouts["start_s"])
    if START_ERROR.exists():
        raise HostError(f"Suricata could not be started: {START_ERROR.read_text().splitlines()[-1]}")
    if not setup.folder.has("engine-start"):
        raise HostError("The receiver was reset during the search. Run the same command again to resume.")
    start, order = setup.folder.read("engine-start"), setup.inner_order()
    FETCHED.create()
    # A lost guest is a result, which stopping the setup records.
    with contextlib.suppress(GuestLost):
        if not start["trouble"] and not start["mismatches"] and (before := setup.call(probe.arm, order, order["warm"])):
            record = {**start, **setup.with_own_counters(before), **setup.links(), **setup.begin_probe(FETCHED)}
            now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
            FETCHED.write("engine-start", {**record, "started": now})
    return {"ready": FETCHED.has("engine-start")}


def read(setup: Bare) -> dict[str, Any]:
    """Collect a probe's logs. An engine that died, hung or was never ready is stopped, and its own logs go too."""
    claim.renew()
    order = setup.inner_order()
    with contextlib.suppress(GuestLost):
        if FETCHED.has("engine-start") and (after := setup.call(probe.read, order, order["warm"])):
            return _gather(setup, *after)
    setup.stop()
    return {"archive": setup.folder.pack()}


def _gather(setup: Bare, record: dict[str, Any], logs: dict[str, str]) -> dict[str, Any]:
    earlier = FETCHED.read("engine-start")["bypassed"]
    record["bypassed"] = {unit: count - earlier[unit] for unit, count in record["bypassed"].items()}
    record = {**setup.with_own_counters(record), **setup.links(), **setup.end_probe(FETCHED, logs)}
    FETCHED.write("engine-stop", {**record, "runs_on": True})
    FETCHED.write("applied", setup.folder.read("applied"))
    if setup.folder.has("visits"):
        FETCHED.write("visits", setup.folder.read("visits"))
    return {"archive": FETCHED.pack()}
