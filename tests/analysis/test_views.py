"""Setups, memory limits, thread models, generators and profilers, on trials whose right answers are known."""

import json
from itertools import combinations

import numpy as np
import pytest
from analysis.samples import counters, eve_record, read_csv, trial, trials, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import InputError, compare, load, summarize
from ansible_collections.suribench.lab.analysis.suribench.record import Series, Thread
from ansible_collections.suribench.lab.analysis.suribench.stats import shift
from ansible_collections.suribench.lab.analysis.suribench.text import natural_order

RAN = {"binary": "a" * 64, "libraries": "b" * 64, "rules": "c" * 64, "config": "d" * 64, "kernel": "6.12.1"}
DEFAULTS = {"nics": 1, "profile": "none", "reset": "engine"}


def costing(cpu, memory=100, ran=None, series=None, **measures):
    """Six trials of 10 s, whose setup uses `cpu` to `cpu` + 0.5."""
    details = {"ran": RAN | (ran or {}), "series": series or {}}
    return [
        trial(details=details, traffic_s=10, setup_cpu_percent=cpu + n / 10, setup_memory_mib=memory, **measures)
        for n in range(6)
    ]


def starved(count):
    return [trial(status="failed", details={"out_of_memory": True, "reason": "Killed."}) for __ in range(count)]


def reading(pps, rules_s=2):
    found = [trial(achieved_pps=pps + n, rules_load_s=rules_s, traffic_s=1) for n in range(6)]
    for each in found:
        each.measures.update(sent=None, loss_percent=None, dropped=None)
    return found


def threaded(workers, dropped, started=None, cpu=90):
    threads = [Thread(f"W#{n}", 1000, cpu) for n in range(workers)]
    counts = {"threads_wanted": workers, "threads_started": started or workers}
    return trials(cpu=cpu * workers, dropped=dropped, traffic_s=10, details={"threads": threads}, **counts)


def everything():
    """Cells with data for every section."""

    def level(value, swing=0):
        return Series(list(range(11)), [value + swing * (second % 3 - 1) for second in range(11)])

    memory = {"guest_memory_mib": 300, "runtime_memory_mib": 700, "host_memory_mib": 1100}
    guest = {"accelerator": "emulation", "guest_kernel": "6.12.9", "config": "e" * 64}
    boot = {"kernel_args": "quiet", "mitigations": {"meltdown": "Mitigation: PTI", "<i>mds": "Vulnerable"}}
    steady = {"achieved_pps": 10_000, "pps_variation_percent": 1, "series": {"cable_pps": level(10_000, 100)}}
    bursty = {"achieved_pps": 9_000, "pps_variation_percent": 40, "series": {"cable_pps": level(9_000, 4000)}}
    in_guest = {"series": {name: level(value, 5) for name, value in memory.items()}, "runtime_cpu_percent": 180.25}
    cells = [
        ({}, costing(40, ran=boot, **steady)),
        ({"setup": "docker", "memory": "2g"}, costing(44, 190, boot, runtime_cpu_percent=1, runtime_memory_mib=90)),
        ({"setup": "docker", "memory": "512m"}, costing(30, ran=boot)[:4] + starved(2)),
        ({"setup": "vm", "memory": "2g"}, costing(180, 700, guest, dropped=50_000, **in_guest, **memory)),
        ({"generator": "iperf_tcp"}, costing(30, ran=boot, **bursty)),
        ({"generator": "offline"}, reading(250_000)),
        ({"profile": "cpu"}, costing(20, ran=boot)),
        *(
            ({"load": 8, "flows": flows, "capture_threads": workers}, threaded(workers, dropped))
            for flows, drops in {"distinct": (70_000, 40_000, 0), "shared": (70_000, 66_000, 68_000)}.items()
            for workers, dropped in zip((1, 2, 4), drops, strict=True)
        ),
    ]
    usual = {"setup": "bare", "memory": None, "generator": "tcpreplay", "load": 1, "flows": "distinct"}
    return [(usual | DEFAULTS | {"capture_threads": 1} | factors, attempts) for factors, attempts in cells]


@pytest.fixture
def summary(tmp_path):
    """The rows of summary.csv, and the terminal's text on one line."""

    def summary(cells):
        text = summarize(write_sweep(tmp_path, cells))
        return read_csv(tmp_path / "summary.csv"), " ".join(text.split())

    return summary


@pytest.fixture
def compared(tmp_path):
    return lambda before, after: compare(write_sweep(tmp_path / "a", before), write_sweep(tmp_path / "b", after))


def column(rows, name):
    return [row[name] for row in rows]


def test_overhead_is_against_the_bare_cell_of_the_same_load_though_it_has_no_memory_limit(summary):
    rows, text = summary(
        [
            ({"setup": "docker", "memory": "2g", "load": 1}, costing(44, 190)),
            ({"setup": "docker", "memory": "2g", "load": 2}, costing(90, 195)),
            ({"setup": "docker", "memory": "2g", "load": 3}, costing(99)),
            ({"setup": "bare", "memory": None, "load": 1}, costing(40)),
            ({"setup": "bare", "memory": None, "load": 2}, costing(80)),
        ]
    )
    assert column(rows, "over_bare_cpu_points") == ["4", "10", "", "", ""]
    assert column(rows, "over_bare_memory_mib")[:2] == ["90", "95"]
    assert (rows[0]["over_bare_cpu_points_low"], rows[0]["over_bare_cpu_points_high"]) == ("3.7", "4.3")
    assert "measured on the engine and its runtime" in text
    assert "+4, +10% (+3.7 to +4.3) +90, +90% bare leaves memory unset" in text
    assert "no bare cell has the same factors" in text


def test_overhead_prefers_the_whole_host_and_a_bare_cell_with_the_same_limit(summary):
    rows, __ = summary(
        [
            ({"setup": "bare", "memory": None}, costing(40, host_cpu_percent=50)),
            ({"setup": "bare", "memory": "2g"}, costing(40, host_cpu_percent=60)),
            ({"setup": "vm", "memory": "2g"}, costing(45, host_cpu_percent=90)),
        ]
    )
    assert [rows[2][f"over_bare_{name}"] for name in ("cpu_points", "cpu_from", "memory_from")] == [
        "30",
        "host_cpu_percent",
        "setup_memory_mib",
    ]


def test_a_setup_that_decoded_half_is_compared_only_per_packet(summary):
    rows, text = summary([({"setup": "bare"}, costing(40)), ({"setup": "vm"}, costing(40, dropped=50_000))])
    assert rows[1]["over_bare_cpu_points"] == ""
    assert float(rows[1]["over_bare_cpu_us_per_packet"]) == pytest.approx(40.25)
    assert "decoded 50% of bare's, +100% CPU per packet" in text


def test_without_the_hosts_cpu_the_runtimes_counts_in_the_ranking_and_in_a_comparison(summary, compared):
    bare, guest = costing(40, cpu_percent=40), costing(90, cpu_percent=30)
    assert compared([({}, bare)], [({}, guest)]).outcome == 1
    rows, __ = summary([({"setup": "vm"}, guest), ({"setup": "bare"}, bare)])
    assert column(rows, "verdict") == ["behind", "best"]


def test_the_interval_of_a_difference_misses_in_at_most_5_percent_of_all_orderings():
    splits = [np.isin(range(12), chosen) for chosen in combinations(range(12), 6)]
    intervals = [shift(np.arange(12.0)[split], np.arange(12.0)[~split])[1:] for split in splits]
    assert sum(not low <= 0 <= high for low, high in intervals) == 38  # of 924; the next narrower would miss 60


@pytest.mark.parametrize(("ran", "kinds"), [({}, []), ({"rules": "f" * 64}, ["setups_differ"])])
def test_setups_that_ran_other_software_are_the_first_notice_and_finding(tmp_path, ran, kinds):
    cells = [
        ({"setup": "bare", "memory": None, "runmode": "workers"}, costing(40)),
        ({"setup": "bare", "memory": None, "runmode": "autofp"}, costing(40, ran={"config": "e" * 64})),
        ({"setup": "vm", "memory": "2g", "runmode": "workers"}, costing(40, ran=ran)),
    ]
    results = load(write_sweep(tmp_path, cells))
    assert list(results.findings["kind"]) == kinds
    assert ["did not run the same rules" in notice for notice in results.notices] == [True] * len(kinds)


def test_emulation_is_labelled_and_shares_no_median_with_kvm(summary, tmp_path):
    attempts = costing(40, ran={"accelerator": "kvm"}) + costing(400, ran={"accelerator": "emulation"})
    rows, text = summary([({"setup": "vm"}, attempts)])
    assert [(row["accelerator"], row["setup_cpu_percent"]) for row in rows] == [
        ("kvm", "40.25"),
        ("emulation", "400.25"),
    ]
    assert column(read_csv(tmp_path / "trials.csv"), "accelerator") == ["kvm"] * 6 + ["emulation"] * 6
    assert "The guest was emulated" in text
    assert "(emulated)" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "sides",
    [
        [[({"setup": "vm"}, costing(40, ran={"accelerator": name}))] for name in ("kvm", "emulation")],
        [[({"profile": name}, trials())] for name in ("none", "cpu")],
        [[({}, trials())], [({"profile": "cpu"}, trials())]],
    ],
    ids=["emulated", "profiled", "stored before profiles"],
)
def test_other_experiments_are_not_compared(compared, sides):
    with pytest.raises(InputError, match=r"No cell is in both.*(emulated|profile=cpu)"):
        compared(*sides)


def test_a_cell_that_ran_out_of_memory_is_not_ranked_on_its_survivors(summary):
    rows, text = summary(
        [
            ({"memory": "512m"}, trials(4, cpu=10) + starved(2)),
            ({"memory": "256m"}, starved(6)),
            ({"memory": "2g"}, trials(cpu=50)),
            ({"memory": "1g"}, trials(cpu=70)),
        ]
    )
    assert column(rows, "verdict") == ["out of memory", "out of memory", "best", "behind"]
    assert column(rows, "loss_free") == ["false", "false", "true", "true"]
    assert column(rows, "out_of_memory_trials") == ["2", "6", "0", "0"]
    assert "no: out of memory in 2 of 6" in text
    assert "memory=256m ran out of memory in 6 of 6 trials." in text
    assert "Fewer valid trials than planned" not in text


def test_the_loss_free_range_ends_where_memory_ran_out(summary):
    __, text = summary([({"load": 1}, trials()), ({"load": 2}, starved(6)), ({"load": 3}, trials())])
    assert "loss-free up to load=1, and not at 2" in text


@pytest.mark.parametrize(
    ("before", "after", "verdict", "code"),
    [(0, 1, "regression", 1), (0, 6, "regression", 1), (6, 6, "same", 0), (6, 0, "better", 0)],
)
def test_newly_running_out_of_memory_is_a_regression(compared, before, after, verdict, code):
    result = compared(*([({}, trials(6 - count) + starved(count))] for count in (before, after)))
    assert (result.table.set_index("measure")["verdict"]["out_of_memory"], result.outcome) == (verdict, code)


def test_speed_up_is_against_the_fewest_threads_of_the_same_flows(summary):
    rows, text = summary(
        [
            ({"flows": "distinct", "capture_threads": 4}, threaded(4, 0, started=3)),
            ({"flows": "distinct", "capture_threads": 2}, threaded(2, 50_000)),
            ({"flows": "distinct", "capture_threads": 1}, threaded(1, 75_000)),
            ({"flows": "shared", "capture_threads": 1}, threaded(1, 60_000)),
            ({"flows": "shared", "capture_threads": 2}, threaded(2, 70_000)),
        ]
    )
    assert column(rows, "thread_speedup") == ["4", "2", "1", "1", "0.75"]
    assert column(rows, "thread_speedup_capped") == ["true", "false", "false", "false", "false"]
    assert "4 (3 started) 4.00 (capped) 25% (even: 25%)" in text
    assert "3 started and 4 wanted, in 6 of 6 trials" in text


def test_offline_cells_are_ranked_apart_by_their_speed(summary):
    rows, text = summary(
        [
            ({"generator": "offline", "runmode": "single"}, reading(100_000)),
            ({"generator": "offline", "runmode": "autofp"}, reading(200_000, rules_s=9)),
            ({"generator": "tcpreplay", "runmode": "single"}, trials(cpu=10)),
            ({"generator": "tcpreplay", "runmode": "autofp"}, trials(cpu=50)),
        ]
    )
    assert column(rows, "verdict") == ["behind", "best", "best", "behind"]
    assert column(rows, "loss_free") == ["", "", "true", "true"]
    assert rows[0]["gap"] == "50% fewer packets/s"
    assert "both loads" not in text
    assert "200,002 (200,000\u2013200,005) 9" in text


@pytest.mark.parametrize(("pps", "rules_s", "code"), [(50_000, 2, 1), (200_000, 2, 0), (100_000, 4, 1)])
def test_offline_cells_are_compared_by_speed(compared, pps, rules_s, code):
    offline = {"generator": "offline"}
    assert compared([(offline, reading(100_000))], [(offline, reading(pps, rules_s))]).outcome == code


def test_profiled_cells_meet_no_unprofiled_ones(summary):
    costs = {("bare", "none"): 40, ("docker", "none"): 50, ("bare", "cpu"): 30, ("docker", "cpu"): 10}
    cells = [({"setup": s, "profile": p}, costing(cpu, cpu_percent=cpu)) for (s, p), cpu in costs.items()]
    rows, text = summary([*cells, ({"setup": "vm", "profile": "syscalls"}, costing(5))])
    assert column(rows, "verdict") == ["best", "behind", "behind", "best", "only cell"]
    assert column(rows, "over_bare_cpu_points") == ["", "10", "", "-20", ""]
    assert "With profile=none: setup=bare leads" in text
    assert "setup=docker leads" not in text
    assert "ranks first" not in text


@pytest.mark.parametrize("still_planned", [True, False])
def test_trials_stored_before_a_factor_existed_have_its_default(tmp_path, still_planned):
    write_sweep(tmp_path, [({"pps": 1} | DEFAULTS, trials()), ({"pps": 2}, trials())])
    old = tmp_path / "trials/c0-1/trial.json"
    record = json.loads(old.read_text()) | {"factors": {"pps": 1}}
    old.write_text(json.dumps({name: value for name, value in record.items() if name not in ("ran", "out_of_memory")}))
    if not still_planned:
        (tmp_path / "sweep.json").write_text(json.dumps({"format": 1, "cells": []}))
    table = load(tmp_path).summary
    assert table[["pps", "nics", "profile", "trials"]].to_numpy().tolist() == [[1, 1, "none", 6], [2, 1, "none", 6]]


def test_an_old_baseline_matches_a_new_candidate(compared):
    new = [({"pps": 1, "memory": None} | DEFAULTS | other, trials()) for other in ({}, {"nics": 2}, {"profile": "cpu"})]
    result = compared([({"pps": 1}, trials())], new)
    assert (result.outcome, len(result.new_cells), len(result.differences)) == (0, 2, 0)


def test_memory_sorts_by_size():
    assert sorted(["2g", "512m", "1536m", "1g"], key=natural_order) == ["512m", "1g", "1536m", "2g"]


@pytest.mark.parametrize("bad", [None, "many", [], True])
@pytest.mark.parametrize(
    "path", ["uptime", "decoder", "threads", "decoder.pkts", "capture.kernel_drops", "detect.alert"]
)
def test_a_stats_record_with_something_else_for_a_count_is_not_used(tmp_path, path, bad):
    event = json.loads(eve_record(9, counters(900, alerts=9)))
    group, __, name = path.rpartition(".")
    (event["stats"][group] if group else event["stats"])[name] = bad
    (tmp_path / "eve.json").write_text(eve_record(5, counters(500, alerts=5)) + json.dumps(event) + "\n")
    row = load(tmp_path).trials.iloc[0]
    assert (row["decoded"], row["alerts"], "damaged" in row["notes"]) == (500, 5, True)


def test_a_cell_whose_trials_ran_other_libraries_is_found_without_a_second_setup(tmp_path):
    results = load(write_sweep(tmp_path, [({}, costing(40)[:3] + costing(40, ran={"libraries": "f" * 64})[:3])]))
    assert list(results.findings["evidence"]) == ["the checksum of libraries differs from one trial to the next"]


@pytest.mark.parametrize(
    ("factors", "threads"),
    [
        ({}, [Thread("W#01", 500), Thread("W#02", 500)]),
        ({"worker_threads": 4}, [Thread("RX#01", 900), Thread("W#01", sessions=60), Thread("W#02", sessions=60)]),
    ],
    ids=["workers", "autofp"],
)
def test_workers_that_got_nothing_count_though_the_log_omits_them(summary, factors, threads):
    def attempts():
        return trials(traffic_s=10, threads_started=4, details={"threads": threads})

    __, text = summary([(factors | {"capture_threads": count}, attempts()) for count in (1, 4)])
    assert "50% (even: 25%)" in text
