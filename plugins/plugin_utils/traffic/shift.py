"""The table by which a sender moves a trace's addresses from copy to copy."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.frames import MOVE
from ..errors import InputError
from ..input_cache import cached, file_digest
from .addresses import AddressPlan, address, any_at_home, split_pair
from .layers import word_sum
from .normalise import PAIRS_FILE
from .ports import Ports
from .trace import Trace


@dataclass(frozen=True)
class AddressShift:
    path: str
    # How many copies share no flow, and the two hosts that run out of addresses first.
    capacity: int
    tightest: str
    notes: list[str]

    def require(self, copies: int, trace: Trace) -> None:
        if copies > self.capacity:
            lasting = f"{self.capacity:,} {'copy' if self.capacity == 1 else 'copies'}"
            raise InputError(
                f"The flows of the trace {trace.source} cannot be made distinct {copies:,} times: the addresses and "
                f"ports that are free for {self.tightest} last for {lasting}. Widen home_net or the networks that "
                "name them, use a longer capture, send it less often, or set flows: shared."
            )


def has_host_in(trace: Trace, home_net: Sequence[str]) -> bool:
    return _has_host_in(_pairs(trace), home_net)


def _has_host_in(pairs: Iterable[bytes], home_net: Sequence[str]) -> bool:
    try:
        return any_at_home((host for pair in pairs for host in split_pair(pair)), home_net)
    except ValueError as error:
        raise InputError(f"home_net: {error}. Give networks such as 10.0.0.0/8 or !10.1.0.0/16, or `any`.") from error


def prepare_shift(
    trace: Trace, home_net: Sequence[str], named: Sequence[str], copies: int, cache_dir: Path
) -> AddressShift:
    """Hosts keep to the `named` networks too. The notes are those for so many copies."""
    if not _has_host_in(pairs := _pairs(trace), home_net):
        raise InputError(
            f"No address of the trace {trace.source} is inside home_net ({', '.join(home_net)}), so most rules would "
            "never look at it. Set home_net to the network that it was captured in, or to `any`."
        )
    key = f"shift {trace.sha256} {home_net} {sorted(named)} {copies}"
    folder, facts = cached(cache_dir, key, lambda into: _write(pairs, home_net, named, copies, into))
    return AddressShift(path=str(folder / facts.pop("name")), **facts)


def _pairs(trace: Trace) -> dict[bytes, Ports]:
    if not (lines := Path(trace.path).with_name(PAIRS_FILE).read_text().splitlines()):
        raise InputError(f"The trace {trace.source} holds no IP packet, so no rule would inspect it. Choose another.")
    return {bytes.fromhex(pair): Ports(*map(int, ports)) for pair, *ports in map(str.split, lines)}


def _write(
    pairs: dict[bytes, Ports], home_net: Sequence[str], named: Sequence[str], copies: int, into: Path
) -> dict[str, Any]:
    plan = AddressPlan(list(pairs), home_net, named)
    lasts = {pair: plan.period(pair) * ports.rounds for pair, ports in pairs.items()}
    # Datagrams to a group, or without a client's port, belong to no connection. Real hosts repeat them too.
    judged = [pair for pair, ports in pairs.items() if ports.has_connections and plan.is_unicast(pair)] or list(pairs)
    notes = []
    if repeated := sum(lasts[pair] < copies for pair in pairs.keys() - judged):
        notes.append(
            "Packets that belong to no connection, such as broadcasts, are repeated between the same addresses: "
            f"{repeated:,} pairs."
        )
    with (into / "table").open("wb") as table:
        for pair, ports in pairs.items():
            for host, (first, period) in zip(split_pair(pair), plan.moves(pair), strict=True):
                moved = address(first)
                offset = (word_sum(address(host)) - word_sum(moved)) % 0xFFFF
                table.write(MOVE.pack(moved.rjust(16, b"\0"), period, offset, ports.first, ports.used, ports.rounds))
    tightest = min(judged, key=lasts.__getitem__)
    name = (into / "table").rename(into / f"{file_digest(into / 'table')[:16]}.shift").name
    return {"name": name, "capacity": lasts[tightest], "tightest": _text(tightest), "notes": notes}


def _text(pair: bytes) -> str:
    return " and ".join(str(ipaddress.ip_address(address(host))) for host in split_pair(pair))
