import json

import pytest
from analysis.samples import read_csv, trial, trials, write_full_sweep, write_logs, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import InputError, load, summarize
from ansible_collections.suribench.lab.analysis.suribench.cli import main
from ansible_collections.suribench.lab.analysis.suribench.record import EngineReport, Thread
from ansible_collections.suribench.lab.analysis.suribench.store import read_trial, write_trial


def summary_of(folder, **options):
    summarize(folder, **options)
    return read_csv(folder / "summary.csv")


def column(rows, name):
    return [row[name] for row in rows]


def test_only_valid_trials_enter_a_median(tmp_path):
    crashed = trial(status="failed", details={"reason": "Suricata crashed"})
    slow = [trial(status="invalid", decoded=1) for __ in range(7)]
    write_sweep(tmp_path, [({"setup": "vm"}, trials() + slow), ({"setup": "bare"}, [crashed]), ({"setup": "x"}, [])])
    (tmp_path / "trials/.c0-9").mkdir()
    (tmp_path / "trials/.c0-9/trial.json").write_text("{")
    rows = summary_of(tmp_path)
    assert [(row["setup"], row["trials"], row["decoded"], row["loss_free"]) for row in rows] == [
        ("vm", "6", "100000", "true"),
        ("bare", "0", "", ""),
        ("x", "0", "", ""),
    ]
    assert [rows[0][f"cpu_percent{end}"] for end in ("_low", "", "_high")] == ["50", "50.25", "50.5"]
    assert rows[0]["host_cpu_percent"] == ""
    assert column(read_csv(tmp_path / "trials.csv"), "status") == ["ok"] * 6 + ["invalid"] * 7 + ["failed"]
    assert "Suricata crashed" in (tmp_path / "report.html").read_text()


def test_a_sweep_without_any_trial_is_summarized(tmp_path):
    assert "There is no valid trial." in summarize(write_sweep(tmp_path, [({"pps": 1}, []), ({"pps": 2}, [])]))


def test_missing_trials_are_noted(tmp_path):
    assert "Fewer valid trials than planned." in summarize(write_sweep(tmp_path, [({}, trials(2))]))


def test_own_results_are_summarized_without_their_raw_logs(tmp_path):
    write_sweep(tmp_path, [({}, [trial()])])
    (tmp_path / "trials/c0-1/eve.json.gz").write_text("unreadable")
    assert column(summary_of(tmp_path), "decoded") == ["100000"]


@pytest.mark.parametrize("shortfall", ["backlog", "memcap", "missed canaries"])
def test_zero_loss_with_a_shortfall_is_never_loss_free(tmp_path, shortfall):
    cheap = [*trials(5, cpu=10), trial(shortfalls=[shortfall], cpu_percent=10)]
    write_sweep(tmp_path, [({"ring": "huge"}, cheap), ({"ring": "small"}, trials(cpu=90))])
    text = summarize(tmp_path)
    huge, small = read_csv(tmp_path / "summary.csv")
    assert (huge["loss_percent"], huge["loss_free"], huge["shortfalls"]) == ("0", "false", shortfall)
    assert (huge["rank"], huge["verdict"], small["rank"]) == ("2", "not loss-free", "1")
    assert read_csv(tmp_path / "trials.csv")[5]["shortfalls"] == shortfall
    assert f"no: {shortfall.split()[-1]} in 1 of 6" in text


def test_configurations_compete_only_under_the_same_traffic(tmp_path):
    cells = [
        ({"pps": 1000, "setup": "bare"}, trials(cpu=10)),
        ({"pps": 1000, "setup": "docker"}, trials(cpu=10.1)),
        ({"pps": 1000, "setup": "vm"}, trials(cpu=20.25)),
        ({"pps": 9000, "setup": "bare"}, trials(dropped=20_000)),
        ({"pps": 9000, "setup": "docker"}, trials(dropped=10_000)),
        ({"pps": 9000, "setup": "vm"}, trials(2, dropped=60_000)),
    ]
    rows = summary_of(write_sweep(tmp_path, cells))
    assert column(rows, "rank") == ["1", "1", "3", "2", "1", "3"]
    assert column(rows, "verdict") == ["level", "level", "behind", "behind", "best median", "too few trials"]
    assert (rows[2]["cpu_overhead_percent"], column(rows, "speedup")[3:]) == ("100", ["1", "1.125", "0.5"])
    assert column(summary_of(tmp_path, baseline={"setup": "vm"}), "speedup")[3:] == ["2", "2.25", "1"]
    with pytest.raises(InputError, match="No cell matches the baseline"):
        summarize(tmp_path, baseline={"setup": "kvm"})


def test_overlapping_samples_share_a_rank_and_the_gap_is_stated(tmp_path):
    noisy = [[trial(cpu_percent=cpu + shift) for cpu in range(40, 70, 5)] for shift in (0, 6)]
    rows = summary_of(write_sweep(tmp_path, [({"setup": "a"}, noisy[0]), ({"setup": "b"}, noisy[1])]))
    assert column(rows, "rank") == ["1", "1"]
    assert (rows[1]["verdict"], rows[1]["gap"]) == ("undecided", "11.4% more CPU")
    text = summarize(tmp_path)
    assert "setup=a has the best median; setup=b has 11.4% more CPU (undecided)" in text
    assert "Add repetitions" in text


@pytest.mark.parametrize(
    ("cpu", "verdict"), [([50, 50.2, 50.4] * 2, "level"), (range(25, 85, 10), "undecided"), ([50], "too few trials")]
)
def test_equal_medians_are_level_only_where_the_trials_show_it(tmp_path, cpu, verdict):
    cells = [({"pps": pps, "setup": name}, [trial(cpu_percent=c) for c in cpu]) for pps in (1, 2) for name in "ab"]
    text = summarize(write_sweep(tmp_path, cells))
    assert column(read_csv(tmp_path / "summary.csv"), "verdict")[1::2] == [verdict] * 2
    assert ("level" in text.partition("Report:")[0], "Add repetitions" in text) == (
        verdict == "level",
        verdict != "level",
    )


def test_a_slight_edge_in_loss_does_not_hide_twice_the_cpu(tmp_path):
    cells = [({"setup": "a"}, trials(dropped=50_000, cpu=190)), ({"setup": "b"}, trials(dropped=50_500, cpu=95))]
    assert column(summary_of(write_sweep(tmp_path, cells)), "verdict") == ["behind", "best"]


@pytest.mark.parametrize(("loads", "rivals"), [(2, 2), (6, 2), (4, 3), (3, 4), (1, 12)])
def test_six_separated_trials_confirm_one_difference_in_a_noisy_matrix(tmp_path, loads, rivals):
    def noisy(extra):
        return [trial(dropped=20_000 + extra + 1000 * n, cpu_percent=50 + 3 * n) for n in range(6)]

    places = [(pps, setup) for pps in range(loads) for setup in range(rivals)]
    cells = [({"pps": pps, "setup": setup}, noisy(6000 * (pps == setup == 0))) for pps, setup in places]
    verdicts = list(load(write_sweep(tmp_path, cells)).summary["verdict"])
    assert (verdicts[0], verdicts.count("behind")) == ("behind", 1)


def test_a_cell_is_named_by_what_sets_it_apart(tmp_path):
    cells = [({"pps": pps, "config.depth": None}, trials()) for pps in (1, 2)]
    cells.append(({"pps": 3, "config.depth": "1kb"}, trials(alerts=9, alerts_expected=40)))
    assert list(load(write_sweep(tmp_path, cells)).findings["cell"]) == ["pps=3, depth=1kb"]


def test_the_terminal_names_the_highest_loss_free_load(tmp_path):
    text = summarize(write_full_sweep(tmp_path, {"threads": [1, 2], "pps": [20_000, 40_000, 80_000], "mbps": [None]}))
    assert "threads=1 is loss-free up to pps=20,000, and not at 40,000." in text
    assert "threads=2 is loss-free up to pps=40,000, and not at 80,000." in text
    assert "mbps" not in text


def test_the_terminal_table_fits_whatever_the_factors(tmp_path):
    axes = {"threads": [1], "pps": [90_000], **{f"config.stream.reassembly.setting-{n}": ["a", "b"] for n in range(4)}}
    lines = summarize(write_full_sweep(tmp_path, axes)).splitlines()
    assert max(map(len, lines[:-1])) <= 120


def test_notices_reach_the_terminal_and_the_report(tmp_path):
    provenance = {
        "shared_machine": True,
        "traces": {"a.pcap": {"notes": ["The capture was cut short."]}},
        "rules": {"et": {"rejected": ["sid 7: bad keyword"]}},
        "notes": ["A general remark."],
    }
    text = summarize(write_sweep(tmp_path, [({}, trials(details={"flows_reused": True}))], provenance))
    report = (tmp_path / "report.html").read_text().partition('id="notices"')[2].partition("</aside>")[0]
    for expected in ("shared one machine", "was cut short", "sid 7", "A general remark", "Flows were reused"):
        assert expected in text
        assert expected in report


@pytest.mark.parametrize(
    ("kind", "evidence", "attempt"),
    [
        ("sender_bottleneck", "700 of 1,000", trial(status="invalid", achieved_pps=700, wanted_pps=1000)),
        ("split_flows", "220 packets", trial(wrong_thread=220)),
        ("memcap", "flow.memcap", trial(memcap_hits=3, details={"memcaps": {"flow.memcap": 3}})),
        ("alerts_discarded", "52 alerts discarded", trial(alerts_discarded=52)),
        ("nothing_bypassed", "filter dropped no", trial(engine_bypassed=9, details={"bypass": "filter"})),
        ("nothing_bypassed", "Suricata skipped no", trial(engine_bypassed=0, details={"bypass": "engine"})),
        ("read_twice", "16 frames", trial(read_twice=16)),
        ("swapped", "900 pages", trial(swapped_pages=900)),
        ("lost_before_capture", "rx_missed", trial(lost_upstream=9, details={"upstream_losses": {"rx_missed": 9}})),
        ("profiling", "compiled in", trial(details={"engine": EngineReport(profiling=True)})),
        ("backlog", "4.5 s", trial(shortfalls=["backlog"], drain_s=4.5)),
        ("missed_alerts", "39 of 40", trial(alerts=39, alerts_expected=40)),
        ("uneven_workers", "90%", trial(details={"threads": [Thread("W#01", 100), Thread("W#02", 900)]})),
    ],
)
def test_each_finding_appears_alone_with_its_evidence(tmp_path, kind, evidence, attempt):
    healthy = trial(achieved_pps=999, wanted_pps=1000, details={"threads": [Thread("W#01", 400), Thread("W#02", 600)]})
    findings = load(write_sweep(tmp_path, [({"case": "good"}, [healthy]), ({"case": "bad"}, [attempt])])).findings
    assert (list(findings["kind"]), list(findings["cell"])) == ([kind], ["case=bad"])
    assert evidence in findings["evidence"][0]


def test_a_bypass_is_idle_only_where_its_own_counter_says_so(tmp_path):
    cells = [
        ({"case": "worked", "xdp": "driver"}, [trial(bypassed=5, engine_bypassed=0, details={"bypass": "filter"})]),
        ({"case": "uncounted", "xdp": "none"}, [trial(engine_bypassed=None, details={"bypass": "engine"})]),
        ({"case": "off", "xdp": "none"}, [trial(engine_bypassed=0)]),
        ({"case": "stored by 0.1", "xdp": "soft"}, [trial()]),
    ]
    findings = load(write_sweep(tmp_path, cells)).findings
    (idle,) = findings[findings["kind"] == "nothing_bypassed"]["cell"]
    assert "stored by 0.1" in idle


def test_profiling_is_found_in_the_build_information(tmp_path):
    build = "This is Suricata version 3.0.1 RELEASE\n  Profiling enabled:                       yes\n"
    write_sweep(tmp_path / "own", [({"suricata": "old"}, trials())], {"suricata": {"old": {"build_info": build}}})
    write_logs(tmp_path / "logs/load=1", decoded=5)
    (tmp_path / "logs/build-info.txt").write_text(build)
    assert [list(load(tmp_path / name).findings["kind"]) for name in ("own", "logs")] == [["profiling"]] * 2


def test_folder_names_are_factors(tmp_path):
    for name in ("v=4.10/load=10", "v=4.10/load=2/repetition=07", "v=4.1/misc/load=2/alerts=on"):
        write_logs(tmp_path / "not=this" / name, decoded=90, dropped=10)
    summarize(tmp_path / "not=this", tmp_path / "out")
    rows = read_csv(tmp_path / "out/trials.csv")
    assert {(row["v"], row["load"], row["factor.alerts"], row["repetition"]) for row in rows} == {
        ("4.10", "10", "", ""),
        ("4.10", "2", "", "7"),
        ("4.1", "2", "on", ""),
    }
    assert {(row["sent"], row["loss_percent"], row["bypassed"], row["dropped"]) for row in rows} == {("", "", "", "10")}
    assert "not" not in rows[0]


def test_logs_of_different_traffic_do_not_compete(tmp_path):
    write_logs(tmp_path / "case=light", decoded=100, sent=100)
    write_logs(tmp_path / "case=heavy", decoded=500, dropped=500, sent=1000)
    assert column(summary_of(tmp_path), "verdict") == ["only cell", "only cell"]


def test_a_cell_that_crashed_is_not_loss_free_and_does_not_lead(tmp_path):
    crashes = [trial(status="failed", details={"reason": "Suricata died."}) for __ in range(2)]
    text = summarize(
        write_sweep(tmp_path, [({"build": "new"}, trials(cpu=10) + crashes), ({"build": "old"}, trials())])
    )
    new, old = read_csv(tmp_path / "summary.csv")
    assert (new["loss_free"], new["shortfalls"], new["rank"], old["rank"]) == ("false", "crashed in 2 of 8", "2", "1")
    assert "Finding: Suricata crashed. build=new: in 2 of 8 attempts" in text


@pytest.mark.parametrize("value", ["=1+1", "+1", "-1+2", "@SUM(A1)"])
def test_a_formula_stays_text_in_the_tables(tmp_path, value):
    summarize(write_sweep(tmp_path, [({value: value, "offset": -1}, [trial(details={"reason": value})])]))
    for name in ("trials.csv", "summary.csv"):
        (row,) = read_csv(tmp_path / name)
        assert (row[f"'{value}"], row["offset"]) == (f"'{value}", "-1")
        assert value not in row.values()
    assert load(tmp_path).summary[value][0] == value


def test_a_trial_survives_the_store_and_a_newer_format_is_refused(tmp_path):
    write_full_sweep(tmp_path, {"pps": [1000], "threads": [2]})
    folder = tmp_path / "trials/c0-1"
    stored = read_trial(folder)
    write_trial(stored, tmp_path)
    assert read_trial(tmp_path) == stored
    assert stored.threads[0].name == "W#01"
    (folder / "trial.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="Upgrade suribench"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("empty", "holds no"), ("all/a/sweep.json", "is a file"), ("all", "of its own")],
)
def test_bad_input_gets_a_message_and_exit_code_2(tmp_path, capsys, name, message):
    (tmp_path / "empty").mkdir()
    write_sweep(tmp_path / "all/a", [({}, trials())])
    assert main(["summarize", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err


def test_the_api_gives_the_tables_of_the_files(tmp_path):
    results = load(write_full_sweep(tmp_path, {"pps": [1000, 90_000], "threads": [1]}))
    rows = summary_of(tmp_path)
    assert list(results.summary.columns) == list(rows[0])
    assert list(results.summary["dropped"]) == [float(row["dropped"]) for row in rows]
    assert list(results.trials.columns) == list(read_csv(tmp_path / "trials.csv")[0])
    assert list(results.timeline.query("pps == 1000 and series == 'decoded' and seconds == 5")["median"]) == [5000]


@pytest.mark.parametrize(
    ("queues", "key", "blamed"), [(8, "driver", True), (8, "symmetric", False), (1, "driver", False)]
)
def test_missed_alerts_name_the_queues_on_which_a_flow_can_overtake_itself(tmp_path, queues, key, blamed):
    cell = {"rss_queues": queues, "rss_key": key}, [trial(alerts=39, alerts_expected=40)]
    (evidence,) = load(write_sweep(tmp_path, [cell])).findings["evidence"]
    assert ("8 receive queues" in evidence) == blamed
