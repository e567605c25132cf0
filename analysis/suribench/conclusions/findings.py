"""Why cells did as they did: each finding has its evidence and a next step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from ..cells.cell import Cell
from ..cells.detections import changes_text, misses
from ..cells.limits import limits_of
from ..cells.threads import balance
from ..experiment import Experiment
from ..limits import KINDS
from ..logs import parse_console
from ..logs.console import FILTER_FAILED
from ..record import Trial
from ..text import listed, number

RATE_MISSED_BELOW = 0.98
SEEN_BY_PEERS_BELOW = 0.95
# How the kind of a limit's finding begins. In a sweep, these limits are reported wherever they occur at all.
LIMIT = "limit_"
HAVE_OWN_FINDING = ("memory", "memcap", "before_capture", "canaries")


@dataclass
class Finding:
    kind: str
    title: str
    next_step: str
    # (cell, what was seen there)
    evidence: list[tuple[str, str]]


Check = Callable[[Cell, Experiment], str | None]
CHECKS: list[tuple[str, str, str, Check]] = []


def find(experiment: Experiment) -> list[Finding]:
    findings = []
    for kind, title, next_step, check in CHECKS:
        evidence = [(experiment.label(cell), seen) for cell in experiment.cells if (seen := check(cell, experiment))]
        if evidence:
            findings.append(Finding(kind, title, next_step, evidence))
    # Doubts about the trials themselves come first.
    place = sum(finding.kind == "setups_differ" for finding in findings)
    return [*findings[:place], *_limits(experiment), *findings[place:]]


def _limits(experiment: Experiment) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for cell in experiment.cells:
        for limit in limits_of(cell):
            if experiment.is_search or limit.kind not in HAVE_OWN_FINDING:
                new = Finding(f"{LIMIT}{limit.kind}", f"The limit is {limit.name}", KINDS[limit.kind].next_step, [])
                findings.setdefault(limit.kind, new).evidence.append((experiment.label(cell), limit.evidence))
    return list(findings.values())


def finding(title: str, next_step: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        CHECKS.append((check.__name__, title, next_step, check))
        return check

    return register


@finding(
    "The trials did not all run the same software",
    "A difference may come from that, and not from a factor. Find what changed on the receiver, "
    "and run the sweep again into a new folder.",
)
def setups_differ(cell: Cell, experiment: Experiment) -> str | None:
    if cell not in experiment.mismatches:
        return None
    reference, parts = experiment.mismatches[cell]
    other = "one trial to the next" if reference is cell else experiment.label(reference)
    return f"the checksum of {listed(parts)} differs from {other}"


@finding(
    "Suricata ran out of memory",
    f"These cells are not ranked, and their medians are of the surviving trials only. {KINDS['memory'].next_step}",
)
def out_of_memory(cell: Cell, __: Experiment) -> str | None:
    return f"{cell.shortfall_text} trials" if cell.out_of_memory else None


@finding(
    "Suricata crashed",
    "A sensor that dies inspects nothing, so these cells are not loss-free, whatever the surviving trials show. "
    "Read `console.log` in a failed trial's folder.",
)
def crashed(cell: Cell, __: Experiment) -> str | None:
    if not cell.has_crashed:
        return None
    reason = cell.crashed_attempts[0].reason
    return f"in {cell.crashes} of {cell.engine_runs} attempts, first with: {reason.rstrip('.')}"


@finding(
    "Some cells detect less than others on the same traffic and rules",
    "They save CPU by seeing less, so they never rank above a cell that sees more. Look at the stream depth, the body "
    "limits, bypass, the parsers that are off, and rejected rules.",
)
def detects_less(cell: Cell, experiment: Experiment) -> str | None:
    rival = experiment.sees_more_than(cell)
    return f"against {experiment.label(rival)}, {changes_text(misses(cell, rival))}" if rival else None


@finding(
    "The cells did not detect the same things",
    "Their speeds are those of different work. The section Detections lists the differences, and the rejected rules.",
)
def detections_differ(cell: Cell, experiment: Experiment) -> str | None:
    first, found = experiment.detection_changes.get(cell, (cell, []))
    # Where packets were lost, the counts differ by chance.
    if not found or experiment.sees_more_than(cell) or any("loss" in side.shortfalls for side in (cell, first)):
        return None
    return f"against {experiment.label(first)}, {changes_text(found)}"


@finding(
    "Suricata discarded alerts",
    "More rules matched one packet than its alert queue holds, so the alert counts are too low. Raise "
    "`packet-alert-max`, or remove rules that match nearly everything.",
)
def alerts_discarded(cell: Cell, __: Experiment) -> str | None:
    return _occurred(cell, "alerts_discarded", "alerts discarded (detect.alert_queue_overflow)")


@finding(
    "Suricata did not start the threads that were asked for",
    "These trials are not of the thread model that their factors name. Look for a `config.threading` or `af-packet` "
    "setting that overrides the counts.",
)
def thread_count(cell: Cell, __: Experiment) -> str | None:
    counts = [(t.measures.get("threads_started"), t.measures.get("threads_wanted")) for t in cell.attempts]
    wrong = [(started, wanted) for started, wanted in counts if started is not None and wanted and started != wanted]
    if not wrong:
        return None
    return f"{number(wrong[0][0])} started and {number(wrong[0][1])} wanted, {_share(len(wrong), cell.attempts)}"


@finding(
    "The sender was the bottleneck",
    "These trials say little about the receiver. Split the rate over more replays with `load`, give the sender more "
    "cores, or lower the rate.",
)
def sender_bottleneck(cell: Cell, __: Experiment) -> str | None:
    # A search finds the sender's limit on purpose, and names it where it matters.
    if cell.offline or cell.searches:
        return None
    named_rate = cell.factors.get("pps")
    missed = []
    # A sweep has already judged the rate of its valid trials, and a disturbed one says nothing of the sender.
    for trial in (trial for trial in cell.attempts if not (trial.cell and (trial.status == "ok" or trial.disturbed))):
        wanted, achieved = trial.measures.get("wanted_pps") or named_rate, trial.measures.get("achieved_pps")
        if isinstance(wanted, int | float) and achieved and achieved < RATE_MISSED_BELOW * wanted:
            missed.append((achieved, wanted))
    if not missed:
        return None
    achieved, wanted = min(missed)
    return f"as few as {number(achieved)} of {number(wanted)} packets/s sent, {_share(len(missed), cell.attempts)}"


@finding(
    "The XDP filter did not load, and Suricata ran on without it",
    "These figures are not those of XDP. With libbpf 1.x, the filters of Suricata 7 and older cannot load: use "
    "Suricata 8, or its filter file. Otherwise check the file's path, the XDP mode and the locked-memory limit.",
)
def xdp_not_loaded(cell: Cell, __: Experiment) -> str | None:
    failed = [trial for trial in cell.attempts if trial.engine.filter_loaded is False]
    if not failed:
        return None
    message = next(filter(FILTER_FAILED.search, failed[0].engine.warnings), "the filter failed to load")
    return f'the log says "{message}", {_share(len(failed), cell.attempts)}'


@finding(
    "The bypass took nothing out",
    "These cells show what the bypass costs, and not what it saves. A TCP flow is bypassed once it has passed "
    "`stream.reassembly.depth`, and before Suricata 5 only once both of its directions have. A flow that no rule "
    "or parser reads may never get there. Use a trace with such flows, a longer trial or a lower depth.",
)
def nothing_bypassed(cell: Cell, __: Experiment) -> str | None:
    # Trials that an earlier release stored tell of a filter only by this factor.
    has_filter = cell.factors.get("xdp") not in (None, "none") or any(t.bypass == "filter" for t in cell.trials)
    if not has_filter and not any(trial.bypass for trial in cell.trials):
        return None
    idle = sum(trial.measures.get("bypassed" if has_filter else "engine_bypassed") == 0 for trial in cell.trials)
    if not idle:
        return None
    return f"{'the filter dropped' if has_filter else 'Suricata skipped'} no packet, {_share(idle, cell.trials)}"


@finding(
    "Suricata read some frames twice",
    "Releases before 5.0.8, and 6.0.0 to 6.0.3, can do that under `runmode: autofp`. `decoded` and the loss count each "
    "frame once, but a rule may have alerted twice on one. Use `runmode: workers` or a later release to avoid it.",
)
def read_twice(cell: Cell, __: Experiment) -> str | None:
    return _occurred(cell, "read_twice", "frames read twice")


@finding(
    "The build has profiling on",
    "Rebuild without --enable-profiling before drawing conclusions. Profiling reads the CPU's clock many times per "
    "packet; that is largely why the 2016 isolation study's VM used ten times the CPU of bare metal.",
)
def profiling(cell: Cell, experiment: Experiment) -> str | None:
    build = experiment.provenance.get("suricata", {}).get(str(cell.factors.get("suricata", "package")))
    stated = isinstance(build, Mapping) and parse_console(str(build.get("build_info", ""))).profiling
    if stated or any(trial.engine.profiling for trial in cell.attempts):
        return "Suricata reports that profiling is compiled in"
    return None


@finding(
    "Flows were split across threads",
    "The two directions of a flow reached different workers, which can lose alerts without dropping a packet. Use a "
    "symmetric RSS key (`rss_key: symmetric`), or `cluster_type: cluster_flow` with one receive queue.",
)
def split_flows(cell: Cell, __: Experiment) -> str | None:
    return _occurred(cell, "wrong_thread", "packets on the wrong thread (tcp.pkt_on_wrong_thread)")


@finding("Packets were lost before capture", KINDS["before_capture"].next_step)
def lost_before_capture(cell: Cell, experiment: Experiment) -> str | None:
    if seen := _occurred(cell, "lost_upstream", "packets lost"):
        return seen + _named(trial.upstream_losses for trial in cell.trials)
    if cell.knows("lost_upstream") or not cell.knows("dropped"):
        return None
    if cell.knows("loss_percent"):
        return _occurred(cell, "unaccounted", "packets sent but neither decoded nor dropped")
    # Without the sender's log, cells that were offered the same traffic show how much there was to see.
    peer = max(experiment.group_of[cell].cells, key=_seen)
    if cell.knows("sent") or _seen(cell) >= SEEN_BY_PEERS_BELOW * _seen(peer):
        return None
    return (
        f"{number(_seen(cell))} packets decoded or dropped, {100 - 100 * _seen(cell) / _seen(peer):.0f}% fewer than "
        f"the {number(_seen(peer))} of {experiment.label(peer)}, if both were sent the same traffic"
    )


@finding("A memcap was hit", KINDS["memcap"].next_step)
def memcap(cell: Cell, __: Experiment) -> str | None:
    seen = _occurred(cell, "memcap_hits", "hits")
    return seen and seen + _named(trial.memcaps for trial in cell.trials)


@finding(
    "The host swapped",
    "These trials measured the disk too. Give the receiver more memory, shrink the capture ring or the memcaps, or "
    "lower `swappiness`.",
)
def swapped(cell: Cell, __: Experiment) -> str | None:
    return _occurred(cell, "swapped_pages", "pages swapped")


@finding(
    "The capture ring hid an overload",
    "Packets queued up faster than the engine took them, so a longer trial would probably drop some. "
    "Raise `duration` to see how many.",
)
def backlog(cell: Cell, __: Experiment) -> str | None:
    hidden = [t.measures.get("drain_s") or 0 for t in cell.trials if "backlog" in t.shortfalls and _lost_nothing(t)]
    if not hidden:
        return None
    return f"a backlog without loss {_share(len(hidden), cell.trials)}; draining took up to {number(max(hidden))} s"


@finding("Alerts were missed although no packet was lost", KINDS["canaries"].next_step)
def missed_alerts(cell: Cell, __: Experiment) -> str | None:
    counts = [(t.measures.get("alerts"), t.measures.get("alerts_expected")) for t in cell.trials if _lost_nothing(t)]
    missed = [(found, expected) for found, expected in counts if found is not None and expected and found < expected]
    if not missed:
        return None
    found, expected = min(missed)
    seen = f"as few as {number(found)} of {number(expected)} alerts, {_share(len(missed), cell.trials)}"
    queues = cell.factors.get("rss_queues")
    if isinstance(queues, int) and queues > 1 and cell.factors.get("rss_key") != "symmetric":
        seen += (
            f"; over {queues} receive queues without a symmetric key, a flow's two directions can overtake each other"
        )
    return seen


@finding(
    "One worker took most of the packets",
    "That worker limits the engine, and more threads will not help it. Look for a few very large flows and bypass them "
    "(`stream.bypass`), and check that the NIC's hash covers ports and every queue.",
)
def uneven_workers(cell: Cell, __: Experiment) -> str | None:
    if not (found := balance(cell)) or any(limit.kind == "one_flow" for limit in limits_of(cell)):
        return None
    busiest, even = found.shares[0], 100 / len(found.shares)
    if busiest <= max(50, 1.5 * even):
        return None
    return f"the busiest of {len(found.shares)} workers had {busiest:.0f}% of the {found.unit}; even is {even:.0f}%"


@finding(
    "Some cells are unstable",
    "Their medians may not repeat. Add repetitions, stop other work on the hosts, and pin the threads. A cell at the "
    "edge of its capacity is unstable by nature.",
)
def unstable(cell: Cell, __: Experiment) -> str | None:
    return "; ".join(
        cell.shortfall_text + " trials"
        if name == "loss_free"
        else f"{name} from {number(cell.sample(name)[0])} to {number(cell.sample(name)[-1])}"
        for name in cell.unstable_measures
    )


def _occurred(cell: Cell, measure: str, what: str) -> str | None:
    sample = cell.sample(measure)
    if not (count := int((sample > 0).sum())):
        return None
    return f"{'up to ' if count > 1 else ''}{number(sample[-1])} {what}, {_share(count, cell.trials)}"


def _share(count: int, trials: list[Trial]) -> str:
    return "in its one trial" if len(trials) == 1 else f"in {count} of {len(trials)} trials"


def _named(counters: Iterable[Mapping[str, int]]) -> str:
    names = [name for name, __ in sum(map(Counter, counters), Counter()).most_common()]
    return f"; counted by {listed(names)}" if names else ""


def _seen(cell: Cell) -> float:
    return cell.median("decoded", 0) + cell.median("dropped", 0)


def _lost_nothing(trial: Trial) -> bool:
    return trial.measures.get("loss_percent") == 0
