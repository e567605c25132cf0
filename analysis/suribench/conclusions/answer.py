"""The outcome of an experiment in a few sentences."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from ..cells.cell import Cell
from ..cells.detections import changes_text, misses
from ..cells.factors import label, levels
from ..cells.ranking import OPEN, Standing, falls_short
from ..cells.rates import Rate, best_rate
from ..experiment import Experiment
from ..search.measured import BURST_NOISE
from ..search.probes import CAPACITY, ZERO_LOSS
from ..text import counted, listed, number

MOST_SENTENCES = 6
MOST_NAMES = 3
DOUBTS = {"too few trials": " (too few trials to be sure)", "undecided": " (undecided)"}


def answer(experiment: Experiment) -> list[str]:
    """The first sentence is the headline."""
    headline, *rest = _sentences(experiment)
    inline = [label for label, base in experiment.provenance.get("base_configs", {}).items() if base.get("inline")]
    caveats = [
        f"{label} is of an inline (IPS) sensor, and was measured as a passive one. Forwarding and blocking cost more."
        for label in inline
    ]
    return [headline, *caveats, *rest]


def _sentences(experiment: Experiment) -> list[str]:
    if experiment.is_search:
        return list(_rates(experiment))
    measured = [cell for cell in experiment.cells if cell.trials]
    starved = _out_of_memory(experiment)
    if not measured:
        return starved or [f"There is no valid trial{_why_none(experiment)}."]
    # A profiler slows the engine, so its trials speak only where there are no others.
    profiled = all(cell.profiler for cell in measured)
    measured = [cell for cell in measured if profiled or not cell.profiler]
    contests = {
        group.label: ranked
        for group, standings in experiment.standings.items()
        if len(ranked := [standing for standing in standings if standing.rank]) > 1
        and (profiled or not group.cells[0].profiler)
    }
    on_cable = [ranked for ranked in contests.values() if not ranked[0].cell.offline]
    sentences = list(_overall(experiment, on_cable or list(contests.values())))
    if len(contests) <= MOST_SENTENCES:
        sentences += [_contest(experiment, traffic, ranked) for traffic, ranked in contests.items()]
    if doubts := sum(standing.verdict in OPEN for ranked in contests.values() for standing in ranked):
        sentences.append(f"Add repetitions to settle {counted(doubts, 'undecided comparison')}.")
    sentences += _capacities(experiment, profiled)
    if sentences:
        return sentences + starved
    measured = [cell for cell in measured if not cell.out_of_memory]
    sentences = starved
    if len(measured) > 1:
        sentences.append(f"No two of the {len(measured)} measured cells had the same traffic, so there is no ranking.")
    return sentences + [_outcome(experiment, cell) for cell in measured if len(measured) <= MOST_SENTENCES]


def _why_none(experiment: Experiment) -> str:
    if any(cell.has_crashed for cell in experiment.cells):
        return f": Suricata crashed in {counted(sum(cell.crashes for cell in experiment.cells), 'attempt')}"
    busy = experiment.attempts and all(trial.disturbed for trial in experiment.attempts)
    return ": the machine was too busy to measure Suricata" if busy else ""


def _rates(experiment: Experiment) -> Iterator[str]:
    slowest = min((best_rate(cell.searches) for cell in reversed(experiment.by_rate)), key=lambda r: r.pps or 0)
    for cell in experiment.by_rate[:MOST_SENTENCES]:
        found, name = Rate(cell.searches, ZERO_LOSS), experiment.label(cell) if experiment.varying else "Suricata"
        best = best_rate(cell.searches)
        if not found.settled:
            yield f"{name} has no loss-free rate yet: its search was cut off, or its probes gave no result."
        elif best.pps:
            ahead = slowest.pps and slowest.high and slowest.goal == best.goal and (best.low or 0) > slowest.high
            times = f" That is {best.pps / (slowest.pps or 1):.1f} times the slowest cell's rate." if ahead else ""
            if rival := experiment.sees_more_than(cell):
                times = f" It detects less than {experiment.label(rival)}: {changes_text(misses(cell, rival))}."
            crashes = f" But it {cell.shortfall_text} probes." if cell.has_crashed else ""
            limit = f" The limit is {best.middle.why}{', and not Suricata' * best.middle.at_least}." * bool(best.limit)
            yield f"{name} {_speeds(best, found)}.{crashes}{times}{limit}{_gap(best, found)}"
        elif found.middle.failed:
            yield f"{name} is not loss-free even at the lowest rate: {found.middle.why}."
        else:
            yield f"{name} has no loss-free rate: min_pps is out of reach of {found.middle.why}."


def _gap(best: Rate, loss_free: Rate) -> str:
    """Why the loss-free rate lies well below the capacity."""
    if loss_free.advised_ring:
        return f" A ring-size of {loss_free.advised_ring} should close the gap."
    if not loss_free.pps or loss_free.pps * (1 + BURST_NOISE) >= (best.pps or 0):
        return ""
    if loss_free.middle.why != best.middle.why:
        return f" The loss-free rate is limited by {loss_free.middle.why}."
    return " The gap comes from spells in which it was slower."


def _speeds(best: Rate, loss_free: Rate) -> str:
    share = loss_free.inspected_percent
    inspected = "" if share is None else f", and inspects {number(share)}% of the packets"
    if best.goal != CAPACITY or best.pps == loss_free.pps:
        return f"takes {loss_free.speed} without loss{inspected}"
    if not loss_free.pps:
        return f"sustains {best.speed}, but is not loss-free even at the lowest rate"
    return f"sustains {best.speed}. It takes {loss_free.speed} without loss{inspected}"


def _out_of_memory(experiment: Experiment) -> list[str]:
    cells = [cell for cell in experiment.cells if cell.out_of_memory]
    if len(cells) > MOST_NAMES:
        return [f"{len(cells)} cells ran out of memory, and are not ranked."]
    return [
        f"{experiment.label(cell) if experiment.varying else 'Suricata'} ran {cell.shortfall_text} trials."
        for cell in cells
    ]


def _overall(experiment: Experiment, contests: list[list[Standing]]) -> Iterator[str]:
    if len(contests) < 2:
        return
    entries = [{experiment.configuration(standing.cell): standing for standing in ranked} for ranked in contests]
    everywhere = [name for name in entries[0] if all(name in entry for entry in entries)]
    if not everywhere:
        yield "No configuration ran under every load, so each load has a ranking of its own."
        return
    loads = "both loads" if len(contests) == 2 else f"all {len(contests)} loads"
    winners = [entries[0][name].cell for name in everywhere if all(entry[name].rank == 1 for entry in entries)]
    losers = [entries[0][name].cell for name in everywhere if all(entry[name].verdict == "behind" for entry in entries)]
    standings = [standing for ranked in contests for standing in ranked]
    if all(standing.verdict == "level" for standing in standings):
        yield f"The configurations are level under {loads}."
        return
    if all(standing.rank == 1 for standing in standings):
        yield f"Undecided under {loads}: these trials neither confirm a difference nor rule one out."
        return
    if winners:
        sentence = f"{_named(experiment, winners)} {_verb(winners, 'ranks', 'rank')} first under {loads}"
    else:
        sentence = f"No configuration ranks first under {loads}"
    if losers:
        sentence += f"; {_named(experiment, losers)} {_verb(losers, 'is', 'are')} behind under each"
    if blind := next((standing for standing in standings if standing.verdict == "detects less"), None):
        sentence += f"; {experiment.configuration(blind.cell)} detects less: {blind.gap}"
    few = any(standing.verdict == "too few trials" for standing in standings)
    yield sentence + (", on too few trials to be sure." if few else ".")


def _contest(experiment: Experiment, traffic: str, ranked: list[Standing]) -> str:
    # Without a gap, a cell is either shown to be level or cannot be told from the first.
    first = [standing.cell for standing in ranked if not standing.gap]
    rest = [standing for standing in ranked if standing.gap]
    parts = [f"{_named(experiment, first)} {_lead(ranked, len(first))}"]
    if all(falls_short(standing.cell) for standing in ranked):
        parts[0] += ", though none is loss-free"
    elif falls_short(first[0]):
        parts[0] += f", though it is not loss-free ({first[0].shortfall_text})"
    blind = [standing for standing in rest if standing.verdict == "detects less"][:1]
    named = [standing for standing in rest if standing in (*rest[:1], *blind, *rest[-1:])]
    for standing in named:
        verb = {"not loss-free": "is not loss-free:", "detects less": "detects less:"}.get(standing.verdict, "has")
        parts.append(
            f"{experiment.configuration(standing.cell)} {verb} {standing.gap}{DOUBTS.get(standing.verdict, '')}"
        )
    if len(rest) > len(named):
        parts[-1] += f", with {counted(len(rest) - len(named), 'other')} in between"
    return f"{f'With {traffic}: ' if traffic else ''}{'; '.join(parts)}."


def _lead(ranked: list[Standing], leaders: int) -> str:
    if leaders == 1:
        return "leads" if ranked[0].verdict == "best" else "has the best median"
    if any(standing.verdict in OPEN and not standing.gap for standing in ranked):
        return "have similar medians (undecided)"
    return "are level" if leaders == len(ranked) else "lead together"


def _capacities(experiment: Experiment, profiled: bool) -> Iterator[str]:
    axis = experiment.load_axis
    if axis is None or len(axis.lines) > MOST_SENTENCES:
        return
    for name, cells in axis.lines.items():
        if len(cells) < 2 or not cells[0].loss_free or (cells[0].profiler and not profiled):
            continue
        kept_up = list(takewhile(lambda cell: cell.loss_free, cells))
        reach = f"{axis.title}={number(axis.position[kept_up[-1]])}"
        name = f"{name}, which detects less," if any(map(experiment.sees_more_than, kept_up)) else name or "Suricata"
        if len(kept_up) == len(cells):
            yield f"{name} is loss-free up to {reach}, the highest measured."
        else:
            beyond = number(axis.position[cells[len(kept_up)]])
            yield f"{name} is loss-free up to {reach}, and not at {beyond}."


def _outcome(experiment: Experiment, cell: Cell) -> str:
    facts = [f"{number(cell.median(name))} {name}" for name in ("sent", "decoded", "dropped") if cell.knows(name)]
    if cell.offline and cell.knows("achieved_pps"):
        facts.append(f"{number(cell.median('achieved_pps'))} packets/s")
    verdict = {True: "; loss-free", False: f"; not loss-free ({cell.shortfall_text})", None: ""}[cell.loss_free]
    if discarded := cell.median("alerts_discarded", 0):
        verdict += f", but Suricata discarded {number(discarded)} alerts"
    return f"{experiment.label(cell) if experiment.varying else 'Packets'}: {', '.join(facts)}{verdict}."


def _named(experiment: Experiment, cells: list[Cell]) -> str:
    """A few configurations by name; many by what they have in common."""
    if len(cells) <= MOST_NAMES:
        return listed([experiment.configuration(cell) for cell in cells])
    common = label(cells[0], [name for name in experiment.configuration_factors if levels(cells, [name]) == 1])
    return f"{len(cells)} configurations{f' with {common}' if common else ''}"


def _verb(subjects: list[Cell], singular: str, plural: str) -> str:
    return singular if len(subjects) == 1 else plural
