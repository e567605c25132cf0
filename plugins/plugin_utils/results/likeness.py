"""Pairs share a sweep only if each cell means the same on all of them."""

from __future__ import annotations

from typing import Any

from ..design.design import Design
from ..design.hosts import Json
from ..errors import InputError
from ..matrix.file import Matrix

ONE_PAIR = "or run on one of them with -e sweep_receiver=NAME"


def require_alike(designs: list[Design], found: list[Json]) -> None:
    """`found` has each pair's provenance."""
    for design, provenance in zip(designs[1:], found[1:], strict=True):
        first, other = _traits(designs[0], found[0]), _traits(design, provenance)
        for trait in first | other:
            if first.get(trait) != other.get(trait):
                what, remedy = trait
                values = [", ".join(sorted(map(str, traits.get(trait, ["none"])))) for traits in (first, other)]
                raise InputError(
                    f"The pairs cannot share one sweep: {what} is {values[0]} with {designs[0].hosts.receiver}, "
                    f"and {values[1]} with {design.hosts.receiver}. {remedy}, {ONE_PAIR}."
                )
        if list(designs[0].cells) != list(design.cells):
            raise InputError(
                f"The pairs cannot share one sweep: {designs[0].hosts.receiver} and {design.hosts.receiver} choose "
                f"different values for {', '.join(next(iter(design.cells.values())).filled_in)}. "
                f"Set those in the matrix, {ONE_PAIR}."
            )


def require_one_tuning(tunings: set[str], matrix: Matrix) -> None:
    if len(tunings) > 1 and any(cell.factors["tuning"] is None for cell in matrix.cells):
        raise InputError(
            f"The pairs cannot share one sweep: their receiver_tuning is {' or '.join(sorted(tunings))}. "
            f"Set tuning in the matrix, {ONE_PAIR}."
        )


def _traits(design: Design, found: Json) -> dict[tuple[str, str], set[Any]]:
    """The values that must agree between pairs, keyed by their description and the remedy."""
    traits: dict[tuple[str, str], set[Any]] = {}
    for cell in design.cells.values():
        for name, value in cell.factors.items():
            traits.setdefault((name, f"Set {name} in the matrix"), set()).add(value)
    # Builds from one source differ in their checksums.
    for name, build in found["suricata"].items():
        traits[f"the version of the Suricata build '{name}'", "Give both receivers the same one"] = {build["version"]}
    for name, profile in found["tuning"].items():
        traits[f"the checksum of the tuning '{name}'", "Give both receivers the same one"] = {profile["sha256"]}
    for name, rules in found["rules"].items():
        traits[f"the number of rules loaded from {name}", "Give both receivers the same build"] = {rules.get("loaded")}
    return traits
