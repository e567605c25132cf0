"""Faster means nothing unless it detects the same."""

import gzip
import json
import random
import re

import pytest
from analysis.samples import read_csv, trial, write_logs, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import compare, load, summarize
from ansible_collections.suribench.lab.analysis.suribench.comparison import comparison_text
from ansible_collections.suribench.lab.analysis.suribench.logs import add_detections
from ansible_collections.suribench.lab.analysis.suribench.record import EngineReport, Signature, Trial
from simulated_sensor import Sensor, run_search, store_searches


def fired(alerts, cpu=50, revision=1, dropped=0, version="7.0.10", rejected=(), **details):
    signatures = {str(sid): Signature(count, revision, f"rule {sid}") for sid, count in alerts.items() if count}
    engine = EngineReport(version, rejected_rules=list(rejected))
    details = {"signatures": signatures, "engine": engine, **details}
    return trial(dropped=dropped, details=details, alerts=sum(alerts.values()), cpu_percent=cpu, engine_bypassed=0)


def cell(alerts, count=6, cpu=50, **settings):
    return [fired(alerts, cpu + number / 10, **settings) for number in range(count)]


def verdicts(folder, **cells):
    write_sweep(folder, [({"tuned": name}, attempts) for name, attempts in cells.items()])
    return {row.tuned: (row.rank, row.verdict) for row in load(folder).summary.itertuples()}


def alert(sid, gid=1, **more):
    rule = {"gid": gid, "signature_id": sid, "rev": 2, "signature": 'a "b"'}
    return json.dumps({"timestamp": "now", "event_type": "alert", "alert": rule, **more}) + "\n"


def event(kind):
    return json.dumps({"timestamp": "now", "event_type": kind, "note": '"event_type":"alert"'}) + "\n"


def detected(folder, alerts, logged=(), **files):
    for name, text in files.items():
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    found = Trial("", {}, measures={"alerts": alerts})
    add_detections(found, folder.iterdir(), logged)
    return found.signatures and {sid: signature.alerts for sid, signature in found.signatures.items()}, found.events


def test_the_files_of_one_output_add_up_and_two_outputs_do_not(tmp_path):
    files = {
        "ids.1.json": alert(5) + event("dns") + event("stats"),
        "ids.2.json.gz": alert(5) + '{"timestamp":"cut\n' + alert(5, gid=3) + event("dns"),
        "siem.log": alert(5) * 2 + alert(5, gid=3) + event("dns") * 2 + event("tls"),
        "console.log": "Notice: alert",
    }
    assert detected(tmp_path, 3, ["http"], **files) == ({"5": 2, "3:5": 1}, {"dns": 2, "http": 0, "tls": 1})


def test_a_fast_log_names_signatures_too(tmp_path):
    line = "01/04/2027-10:00:00.1  [**] [1:77:4] a [b] [**] [Classification: (null)] [Priority: 3] {TCP} a -> b\n"
    assert detected(tmp_path, 2, **{"fast.log": line * 2}) == ({"77": 2}, {})


@pytest.mark.parametrize(("logged", "counted", "signatures"), [(0, 0, {}), (0, 3, None), (2, 3, None), (4, 3, None)])
def test_signatures_are_unknown_where_the_log_lacks_the_alerts_or_holds_other_runs(
    tmp_path, logged, counted, signatures
):
    assert detected(tmp_path, counted, **{"eve.json": event("dns") + alert(1) * logged})[0] == signatures


@pytest.mark.parametrize("count", [1, 6])
def test_a_cheap_cell_that_misses_alerts_does_not_lead(tmp_path, count):
    ranks = verdicts(tmp_path, blind=cell({1: 900, 2: 70}, count, cpu=20), whole=cell({1: 900, 2: 500}, count))
    assert ranks == {"blind": (2, "detects less"), "whole": (1, "best")}
    text = " ".join(summarize(tmp_path).split())
    assert 'tuned=whole leads; tuned=blind detects less: sid 2 "rule 2" (70 instead of 500).' in text


def test_more_alerts_of_one_signature_do_not_make_up_for_another(tmp_path):
    ranks = verdicts(tmp_path, noisy=cell({1: 950}, cpu=20), whole=cell({1: 900, 2: 3}))
    assert ranks["noisy"] == (2, "detects less")


def test_a_blind_cell_does_not_lead_by_being_the_only_loss_free_one(tmp_path):
    ranks = verdicts(tmp_path, blind=cell({1: 100}), whole=cell({1: 480}, dropped=4000))
    assert ranks == {"blind": (2, "detects less"), "whole": (1, "best")}


@pytest.mark.parametrize(
    ("blind", "whole"),
    [
        ({"events": {"tls": 0}}, {"events": {"tls": 80}}),
        ({"parsed": {"dns_udp": 9}}, {"parsed": {"dns_udp": 9, "tls": 80}}),
    ],
    ids=["events", "parser counters"],
)
def test_a_parser_that_is_off_shows_without_any_alert(tmp_path, blind, whole):
    ranks = verdicts(tmp_path, blind=cell({}, cpu=20, **blind), whole=cell({}, **whole))
    assert ranks["blind"] == (2, "detects less")


@pytest.mark.parametrize(
    ("cheap", "dear"),
    [
        ({}, {"events": {"tls": 80}}),
        ({"events": {"flow": 10}}, {"events": {"flow": 80}}),
        ({"events": {"dns": 10}, "version": "6.0.1"}, {"events": {"dns": 80}}),
    ],
    ids=["not logged", "flow records", "another release"],
)
def test_some_differences_in_events_are_no_blindness(tmp_path, cheap, dear):
    assert verdicts(tmp_path, cheap=cell({1: 5}, cpu=20, **cheap), dear=cell({1: 5}, **dear))["cheap"] == (1, "best")


def test_the_alerts_that_lost_packets_set_off_are_no_detections(tmp_path):
    ranks = verdicts(tmp_path, whole=cell({1: 40}), lossy=cell({1: 39, 2210044: 300}, dropped=900))
    assert ranks == {"whole": (1, "best"), "lossy": (2, "behind")}


def test_nor_are_those_of_a_full_memcap(tmp_path):
    starved = cell({1: 300, 2210038: 80})
    for attempt in starved:
        attempt.shortfalls, attempt.loss_free = ["memcap"], False
    assert verdicts(tmp_path / "both", starved=starved, whole=cell({1: 500}))["whole"] == (1, "best")
    assert gate(tmp_path, starved, cell({1: 500})).outcome == 0


@pytest.mark.parametrize("count", [1, 3])
def test_thresholded_alerts_decide_no_rank(tmp_path, count):
    dice = random.Random(count)
    for number in range(10):
        twins = {n: [fired({sid: dice.randint(0, 1) for sid in range(30)}) for __ in range(count)] for n in "ab"}
        assert {rank for rank, __ in verdicts(tmp_path / str(number), **twins).values()} == {1}


def test_other_rules_and_builds_are_set_side_by_side(tmp_path):
    old = cell({1: 60, 2: 9})
    new = cell({2: 9, 3: 4}, cpu=20, version="8.0.9", rejected=["sid 1: unknown keyword"])
    results = load(write_sweep(tmp_path, [({"rules": "a"}, old), ({"rules": "b"}, new)]))
    assert list(results.summary["rank"]) == [2, 1]
    (evidence,) = results.findings.query("kind == 'detections_differ'")["evidence"]
    assert 'sid 1 "rule 1" (60 instead of 0) and sid 3 "rule 3" (0 instead of 4)' in evidence
    assert "Suricata 8.0.9 rejected 1 rule with rules=b: sid 1: unknown keyword." in results.notices
    summarize(tmp_path)
    assert [(row["rules"], row["name"], row["median"]) for row in read_csv(tmp_path / "detections.csv")] == [
        ("a", "1", "60"),
        ("a", "2", "9"),
        ("b", "2", "9"),
        ("b", "3", "4"),
    ]


def test_the_share_inspected_stands_beside_each_rank(tmp_path):
    cells = [({"bypass": on}, [trial(engine_bypassed=70_000 * on, cpu_percent=50 - 20 * on)]) for on in (0, 1)]
    header, __, first, second, *__ = summarize(write_sweep(tmp_path, cells)).splitlines()
    column = slice(header.index("inspected %"), header.index("inspected %") + len("inspected %"))
    assert (first[column].strip(), second[column].strip()) == ("30", "100")
    assert [row["inspected_percent"] for row in read_csv(tmp_path / "summary.csv")] == ["100", "30"]
    assert "Inspected %" in (tmp_path / "report.html").read_text()


def test_suricatas_warnings_reach_the_terminal_without_its_standing_advice(tmp_path):
    warnings = ["rx0: AF_PACKET defrag is recommended for IDS", "Invalid value for hash-size, using the default"]
    cells = [({"size": size}, [trial(details={"engine": EngineReport(warnings=warnings[:size])})]) for size in (1, 2)]
    text = summarize(write_sweep(tmp_path, cells))
    assert 'Suricata warned with size=2: "Invalid value for hash-size' in text and "recommended" not in text


def gate(folder, before, after):
    return compare(
        *(write_sweep(folder / name, [({}, side)]) for name, side in zip("ab", (before, after), strict=True))
    )


def test_compare_lists_signatures_and_fails_on_the_one_that_is_gone(tmp_path):
    found = gate(tmp_path, cell({1: 7, 2: 30, 3: 5}), cell({2: 31, 3: 5, 4: 900}))
    assert found.outcome == 1
    assert list(found.table.query("verdict == 'regression'")["measure"]) == ["sid 1"]
    assert list(zip(found.signatures["sid"], found.signatures["change"], strict=True)) == [
        ("1", "removed"),
        ("2", "changed"),
        ("4", "added"),
    ]
    assert "Signatures: 1 removed, 1 changed, 1 added." in comparison_text(found)


def test_a_signature_that_most_trials_had_and_none_has_does_not_pass(tmp_path):
    before = [fired({1: 60 * bool(number), 2: 5000, 3: number}) for number in range(6)]
    found = gate(tmp_path, before, [fired({2: 5000, 3: number}) for number in range(6)])
    assert (found.outcome != 0, list(found.signatures["change"])) == (True, ["removed"])


def test_a_rejected_duplicate_of_a_rule_loses_nothing(tmp_path):
    assert gate(tmp_path, cell({1: 60}), cell({1: 60}, rejected=["sid 1: Duplicate signature"])).outcome == 0


@pytest.mark.parametrize(("version", "left", "outcome"), [("7.0.11", 0, 1), ("8.0.9", 400, 0)])
def test_events_are_compared_across_releases(tmp_path, version, left, outcome):
    found = gate(tmp_path, cell({}, events={"tls": 800}), cell({}, events={"tls": left}, version=version))
    assert (found.outcome, "tls events" in comparison_text(found)) == (outcome, True)


def test_a_new_revision_is_listed_and_passes(tmp_path):
    found = gate(tmp_path, cell({1: 7}), cell({1: 7}, revision=2))
    assert (found.outcome, list(found.signatures["note"])) == (0, ["revision 1 to 2"])


def test_a_rule_that_fired_even_once_and_is_now_rejected_is_a_regression(tmp_path):
    before = [*cell({2: 5}, 5), fired({1: 1, 2: 5})]
    found = gate(tmp_path, before, cell({2: 5}, rejected=["sid 1: bad option"]))
    assert (found.outcome, list(found.signatures["note"])) == (1, ["rejected: bad option"])


def test_a_signature_that_some_trials_lose_does_not_pass(tmp_path):
    assert gate(tmp_path, cell({1: 200, 2: 9000}), cell({1: 200, 2: 9000}, 4) + cell({2: 9000}, 2)).outcome == 3


def test_thresholded_alerts_raise_no_alarm(tmp_path):
    dice = random.Random(3)

    def side():
        draws = ({sid: dice.choice([(0, 1), (1, 2), (4, 5, 6)][sid % 3]) for sid in range(1, 31)} for __ in range(6))
        return [fired({**draw, 99: 600}) for draw in draws]

    outcomes = [gate(tmp_path / str(number), side(), side()).outcome for number in range(40)]
    assert (outcomes.count(1), outcomes.count(3) <= 2) == (0, True)


def test_a_lost_signature_is_found_among_thresholded_ones(tmp_path):
    dice = random.Random(4)
    sides = [[fired({sid: dice.randint(1, 3) for sid in range(2, 32)} | {1: n}) for __ in range(6)] for n in (2, 0)]
    assert gate(tmp_path, *sides).outcome == 1


def test_other_logs_are_compared_by_signature_too(tmp_path):
    for side, sid in (("a", 1), ("b", 2)):
        for number in range(6):
            write_logs(folder := tmp_path / side / f"run{number}", decoded=100, alerts=3)
            with (folder / "eve.json").open("a") as log:
                log.write(alert(sid) * 3)
    assert compare(tmp_path / "a", tmp_path / "b").outcome == 1


def searched(folder, trace_packets=1000, **cells):
    """Each cell has a capacity, and the alerts of one signature in a pass of 1,000 packets. Another is thresholded."""
    searches = {name: [run_search(Sensor(capacity))] for name, (capacity, __) in cells.items()}
    for name, (search,) in searches.items():
        for probe in search.probes[1:]:
            alerts = round(probe.measures["sent"] / 1000 * cells[name][1])
            probe.signatures = {"1": Signature(alerts, 1, "GET"), "2": Signature(3, 1, "limited")}
    sweep = json.loads((store_searches(folder, searches) / "sweep.json").read_text())
    for entry in sweep["cells"]:
        entry["factors"]["trace"] = "t"
    (folder / "sweep.json").write_text(
        json.dumps(sweep | {"provenance": {"traces": {"t": {"packets": trace_packets}}}})
    )
    return folder


def test_a_search_does_not_crown_the_rate_of_a_blind_cell(tmp_path):
    text = " ".join(summarize(searched(tmp_path, blind=(60_000, 4), fast=(40_000, 10), slow=(20_000, 10))).split())
    assert re.findall(r"tuning=(\w+) sustains", text) == ["fast", "slow", "blind"]
    assert 'It detects less than tuning=fast: sid 1 "GET" (4 instead of 10).' in text
    assert text.count("times the slowest") == 1


@pytest.mark.parametrize(
    ("trace_packets", "alerts", "outcome"),
    [(1000, 10, 0), (1000, 5, 1), (10**7, 10, 0), (10**7, 0, 1), (10**7, 4.9, 3)],
)
def test_two_searches_are_compared_by_what_they_detect_in_a_pass(tmp_path, trace_packets, alerts, outcome):
    sides = [searched(tmp_path / str(x), trace_packets, x=x) for x in ((20_000, 10), (40_000, alerts))]
    assert compare(*sides).outcome == outcome
