"""The packet ledger: sent = decoded + dropped + bypassed + lost_upstream + unaccounted."""

from __future__ import annotations

TERMS = ("sent", "decoded", "dropped", "bypassed", "lost_upstream")


def close_ledger(measures: dict[str, float | None]) -> None:
    """Set `unaccounted` and `loss_percent` from the other terms; both are None without `sent` and `decoded`.

    The packets of an unknown term stay in `unaccounted`. Frames that the sender did not send, or that the engine read
    twice, must already be out of `decoded`; any that remain make `unaccounted` negative, and never cancel a loss that a
    counter has named.
    """
    measures["unaccounted"] = measures["loss_percent"] = None
    sent, decoded = measures.get("sent"), measures.get("decoded")
    if sent is None or decoded is None:
        return
    missing = sent - decoded - (measures.get("bypassed") or 0)
    named = (measures.get("dropped") or 0) + (measures.get("lost_upstream") or 0)
    measures["unaccounted"] = missing - named
    if sent:
        measures["loss_percent"] = 100 * min(max(missing, named), sent) / sent
