"""The table by which a sender moves a trace's addresses from copy to copy."""

from __future__ import annotations

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.frames import MOVE
from ..errors import InputError
from ..input_cache import cached, file_digest
from .addresses import AddressPlan, address, any_at_home, split_pair
from .layers import word_sum
from .normalise import PAIRS_FILE
from .trace import Trace


@dataclass(frozen=True)
class Shift:
    path: str
    # How many copies share no flow, and the two hosts that run out of addresses first.
    capacity: int
    tightest: str
    notes: list[str]

    def require(self, copies: int, trace: Trace) -> None:
        if copies > self.capacity:
            raise InputError(
                f"The flows of the trace {trace.source} cannot be made distinct {copies:,} times: the free addresses "
                f"for {self.tightest} last for {self.capacity:,} {'copy' if self.capacity == 1 else 'copies'}. Widen "
                "home_net, use a longer capture, send it less often, or set flows: shared."
            )


def has_host_in(trace: Trace, home_net: Sequence[str]) -> bool:
    try:
        return any_at_home((host for pair in _pairs(trace) for host in split_pair(pair)), home_net)
    except ValueError as error:
        raise InputError(f"home_net: {error}. Give networks such as 10.0.0.0/8 or !10.1.0.0/16, or `any`.") from error


def prepare_shift(trace: Trace, home_net: Sequence[str], named: Sequence[str], copies: int, cache_dir: Path) -> Shift:
    """Hosts keep to the `named` networks too, as far as that leaves room for so many copies."""
    if not has_host_in(trace, home_net):
        raise InputError(
            f"No address of the trace {trace.source} is inside home_net ({', '.join(home_net)}), so most rules would "
            "never look at it. Set home_net to the network that it was captured in, or to `any`."
        )
    key = f"shift {trace.sha256} {home_net} {sorted(named)} {copies}"
    folder, facts = cached(cache_dir, key, lambda into: _write(_pairs(trace), home_net, named, copies, into))
    return Shift(path=str(folder / facts.pop("name")), **facts)


def _pairs(trace: Trace) -> list[bytes]:
    if not (pairs := Path(trace.path).with_name(PAIRS_FILE).read_text().split()):
        raise InputError(f"The trace {trace.source} holds no IP packet, so no rule would inspect it. Choose another.")
    return [bytes.fromhex(pair) for pair in pairs]


def _write(
    pairs: list[bytes], home_net: Sequence[str], named: Sequence[str], copies: int, into: Path
) -> dict[str, Any]:
    plan, notes = AddressPlan(pairs, home_net, named), []
    # Datagrams to a group or to everyone belong to no connection, and their hosts repeat them in real traffic too.
    judged = [pair for pair in pairs if plan.is_unicast(pair)] or pairs
    stuck = [pair for pair in judged if plan.period(pair) < copies]
    loosened = AddressPlan(pairs, home_net, named, stuck) if named and stuck else plan
    # Where the named networks fill home_net, there is less room outside them than in them.
    if min(map(loosened.period, judged)) > min(map(plan.period, judged)):
        plan = loosened
        notes.append(
            f"The address groups, filters or rules leave too little room to keep the flows of {len(stuck):,} pairs of "
            f"addresses distinct, such as {_text(stuck[0])}. From the second pass on, those keep only to their side of "
            "home_net, so rules and filters that name them match less often."
        )
    if groups := sum(plan.period(pair) < copies for pair in set(pairs).difference(judged)):
        notes.append(
            f"Datagrams to multicast or broadcast addresses come again from the same source: {groups:,} pairs."
        )
    with (into / "table").open("wb") as table:
        for pair in pairs:
            for host, (first, period) in zip(split_pair(pair), plan.moves(pair), strict=True):
                moved = address(first)
                table.write(
                    MOVE.pack(moved.rjust(16, b"\0"), period, (word_sum(address(host)) - word_sum(moved)) % 0xFFFF)
                )
    tightest = min(judged, key=plan.period)
    name = (into / "table").rename(into / f"{file_digest(into / 'table')[:16]}.shift").name
    return {"name": name, "capacity": plan.period(tightest), "tightest": _text(tightest), "notes": notes}


def _text(pair: bytes) -> str:
    return " and ".join(str(ipaddress.ip_address(address(host))) for host in split_pair(pair))
