import bz2
import gzip
import json
import lzma
import re
import subprocess
import sys
from pathlib import Path

import pytest
from analysis.samples import counters, eve_record, replay_log, stats_record, write_logs
from ansible_collections.suribench.lab.analysis.suribench import InputError
from ansible_collections.suribench.lab.analysis.suribench.ledger import close_ledger
from ansible_collections.suribench.lab.analysis.suribench.logs import (
    parse_console,
    parse_tcpreplay,
    read_counters,
    trial_from_logs,
)

both_logs = pytest.mark.parametrize(("name", "record"), [("eve.json", eve_record), ("stats.log", stats_record)])


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_counters(folder / name)


def run_of(record, *decoded):
    return "".join(record(uptime, counters(count, alerts=count // 100)) for uptime, count in enumerate(decoded, 1))


@both_logs
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("", bytes),
        ("", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        (".gz", gzip.compress),
        (".bz2", bz2.compress),
        (".xz", lzma.compress),
    ],
)
def test_the_last_record_gives_the_counts(tmp_path, name, record, suffix, save):
    found = read(tmp_path, name + suffix, save(run_of(record, 0, 0, 400, 900).encode()))
    assert (found.measures()["decoded"], found.measures()["dropped"], found.measures()["alerts"]) == (900, 0, 9)
    assert (found.runs, found.cut_off) == (1, False)
    assert (found.series()["decoded"].seconds, found.series()["decoded"].values) == ([0, 1, 2], [0, 400, 900])
    assert found.series(traffic_began_uptime=2.5)["decoded"].seconds == [0, 0.5, 1.5]


@both_logs
def test_a_compressed_log_that_was_cut_gives_what_it_holds(tmp_path, name, record):
    data = gzip.compress(run_of(record, *range(1000)).encode())
    found = read(tmp_path, f"{name}.gz", data[: len(data) // 2])
    assert found.cut_off
    assert 300 < found.measures()["decoded"] < 600


@both_logs
@pytest.mark.parametrize("lost_bytes", [0, 60])
def test_of_appended_runs_the_last_counts(tmp_path, name, record, lost_bytes):
    first = run_of(record, 0, 5000, 9000)
    found = read(tmp_path, name, first[: len(first) - lost_bytes] + run_of(record, 300))
    assert (found.runs, found.cut_off, found.series()["decoded"].values) == (2, False, [0, 300])


def test_a_run_without_thread_counters_may_follow_a_short_one_with_them(tmp_path):
    first = stats_record(3, counters(700), {"W#01": counters(700)})
    found = read(tmp_path, "stats.log", first + stats_record(8, counters(100)) + stats_record(16, counters(200)))
    assert (found.measures()["decoded"], found.runs, found.cut_off) == (200, 2, False)


@both_logs
def test_a_log_cut_before_its_first_record_says_so(tmp_path, name, record):
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(run_of(record, 5).encode())[:40])
    trial = trial_from_logs(tmp_path, "cut", {})
    assert (trial.status, "cut off" in trial.reason) == ("failed", True)


@both_logs
def test_threads_are_not_added_to_the_totals_but_stand_in_for_them(tmp_path, name, record):
    threads = {"W#01-rx0": counters(700), "W#02-rx0": counters(300), "FM#01": {"flow.spare": 9}}
    for totals in (counters(1000), {}):
        found = read(tmp_path, name, record(3, totals, threads))
        assert found.measures()["decoded"] == found.series()["decoded"].values[-1] == 1000
        assert [(thread.name, thread.packets) for thread in found.threads] == [("W#01-rx0", 700), ("W#02-rx0", 300)]


@both_logs
def test_only_refusals_are_memcap_hits(tmp_path, name, record):
    gauges = {"host.memcap": 1 << 24, "ippair.memcap": 1 << 24, "memcap.pressure": 21, "tcp.memuse": 99}
    hits = {"tcp.segment_memcap_drop": 5, "flow.memcap": 2}
    found = read(tmp_path, name, record(1, counters(10, **gauges, **hits, **{"flow.get_used_failed": 2})))
    assert (found.memcaps, found.measures()["memcap_hits"]) == (hits, 7)


@both_logs
@pytest.mark.parametrize(("segment_drops", "hits"), [(0, 1728), (1728, 1728), (2000, 2000)])
def test_a_full_reassembly_memcap_counts_once_under_either_name(tmp_path, name, record, segment_drops, hits):
    refusals = {"tcp.insert_data_normal_fail": 1728, "tcp.segment_memcap_drop": segment_drops}
    assert read(tmp_path, name, record(1, counters(10, **refusals))).measures()["memcap_hits"] == hits


@both_logs
def test_reading_a_file_has_no_drop_count(tmp_path, name, record):
    measures = read(tmp_path, name, record(1, {"decoder.pkts": 5, "flow.memuse": 1})).measures()
    assert (measures["decoded"], measures["captured"], measures["dropped"]) == (5, None, None)


def test_a_probe_whose_earlier_counts_are_cut_has_no_figures(tmp_path):
    (tmp_path / "stats.log").write_text(stats_record(9, counters(500)))
    (tmp_path / "stats-before.log").write_text(stats_record(3, counters(200)))
    assert trial_from_logs(tmp_path, "t", {}).measures["decoded"] == 300
    (tmp_path / "stats-before.log").write_text(stats_record(3, counters(200)).partition("decoder.pkts")[0])
    assert trial_from_logs(tmp_path, "t", {}).status == "failed"


@both_logs
def test_a_log_without_its_last_line_end_is_whole(tmp_path, name, record):
    found = read(tmp_path, name, run_of(record, 400, 900).rstrip())
    assert (found.measures()["decoded"], found.cut_off) == (900, False)


@pytest.mark.parametrize(("old", "new"), [("}}}", "},}}"), ('"pkts":', '"pkts":-')])
def test_a_damaged_last_line_is_not_passed_over_in_silence(tmp_path, old, new):
    found = read(tmp_path, "eve.json", eve_record(1, counters(400)) + eve_record(2, counters(900)).replace(old, new))
    assert (found.measures()["decoded"], found.cut_off) == (400, True)


def test_an_eve_json_that_was_indented_says_so(tmp_path):
    (tmp_path / "eve.json").write_text(json.dumps(json.loads(eve_record(1, counters(5))), indent=2) + "\n")
    assert "reformatted" in trial_from_logs(tmp_path, "t", {}).reason


def test_events_are_no_stats_records(tmp_path):
    event = '{"timestamp":"x","event_type":"http","http":{"url":"stats"},"stats":{"decoder":{"pkts":1}}}\n'
    spaced = eve_record(1, counters(50)).replace('":', '": ')
    assert read(tmp_path, "eve.json", event + spaced + event).measures()["decoded"] == 50


def test_a_broken_archive_is_named(tmp_path):
    with pytest.raises(InputError, match=r"eve\.json\.gz cannot be read"):
        read(tmp_path, "eve.json.gz", b"this is no gzip file")


def test_stats_log_serves_where_eve_has_no_stats(tmp_path):
    (tmp_path / "eve.json").write_text('{"timestamp":"x","event_type":"alert"}\n')
    assert trial_from_logs(tmp_path, "t", {}).status == "failed"
    (tmp_path / "stats.log").write_text(stats_record(1, counters(12)))
    assert trial_from_logs(tmp_path, "t", {}).measures["decoded"] == 12


def test_concurrent_replays_add_up(tmp_path):
    write_logs(tmp_path, decoded=1500, dropped=400)
    for number in (1, 2):
        (tmp_path / f"tcpreplay-{number}.log").write_text(replay_log(1000))
    measures = trial_from_logs(tmp_path, "t", {}).measures
    assert [measures[name] for name in ("sent", "achieved_pps", "unaccounted", "loss_percent")] == [2000, 1000, 100, 25]


def test_a_replay_that_failed_to_send_makes_the_trial_invalid(tmp_path):
    write_logs(tmp_path, decoded=490)
    (tmp_path / "tcpreplay.log").write_text(replay_log(490, failed=10))
    trial = trial_from_logs(tmp_path, "t", {})
    assert (trial.status, "10 packets" in trial.reason) == ("invalid", True)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("tcpreplay-2.log", "File Cache is enabled\n"),
        ("tcpreplay.log", replay_log(100)),
        ("console.log", "Info: ebpf: Successfully loaded eBPF file 'xdp_filter.bpf' on 'rx0'\n"),
        ("eve.json", eve_record(1, counters(600)) + '{"timest'),
    ],
    ids=["killed replay", "missing replay", "bypass", "cut log"],
)
def test_loss_is_unknown_where_the_logs_allow_another_explanation(tmp_path, file, text):
    write_logs(tmp_path, decoded=600, sent=1000)
    assert trial_from_logs(tmp_path, "t", {}).measures["loss_percent"] == 40
    (tmp_path / file).write_text(text)
    trial = trial_from_logs(tmp_path, "t", {})
    assert (trial.measures["loss_percent"], len(trial.notes)) == (None, 1)


def test_progress_lines_are_no_summary():
    progress = "Actual: 5 packets (500 bytes) sent in 1.00 seconds\nRated: 500.0 Bps, 0.004 Mbps, 5.00 pps\n"
    assert not parse_tcpreplay(progress).complete
    replay = parse_tcpreplay(progress + replay_log(1000))
    assert (replay.complete, replay.sent, replay.bytes, replay.seconds) == (True, 1000, 100_000, 2)


@pytest.mark.parametrize(
    "prefix",
    [
        "Error: detect: ",
        "E: detect: ",
        "[12 - Suricata-Main] 2024-01-01 10:00:00 Error: detect: ",
        "1/1/2024 -- 10:00:00 - <Error> - [ERRCODE: SC_ERR_INVALID_SIGNATURE(39)] - ",
        "[7] 1/1/2024 -- 10:00:00 - (detect.c:3) <\x1b[1;31mError\x1b[0m> (Load) -- [ERRCODE: SC_ERR_X(1)] - ",
    ],
)
def test_console_gives_the_last_runs_version_and_rejected_rules(prefix):
    engine = parse_console(
        f"This is Suricata version 6.0.1 RELEASE\n{prefix}old news\nThis is Suricata version 7.0.10 RELEASE\n"
        f"{prefix}no threshold file\n{prefix}unknown rule keyword 'bogus'.\n"
        f'{prefix}error parsing signature "alert ip any any -> any any (bogus; sid:5;)" from file a.rules at line 1\n'
        "1 rule files processed. 8 rules successfully loaded, 1 rules failed\n"
        "Notice: threads: Threads created -> RX: 1 W: 2 FM: 1 FR: 1   Engine started.\n"
    )
    assert (engine.version, engine.rules_loaded, engine.rules_rejected) == ("7.0.10", 8, 1)
    assert engine.rejected_rules == ["sid 5: unknown rule keyword 'bogus'."]
    assert engine.warnings == ["no threshold file"]


@pytest.mark.parametrize(
    ("terms", "unaccounted", "loss"),
    [
        ({"sent": 1000, "decoded": 500, "dropped": 200, "bypassed": 250, "lost_upstream": 50}, 0, 25),
        ({"sent": 1000, "decoded": 1000, "dropped": 10}, -10, 1),
        ({"sent": 1000, "decoded": 1002, "dropped": 0}, -2, 0),
        ({"sent": 0, "decoded": 0}, 0, None),
        ({"decoded": 1000, "dropped": 10}, None, None),
    ],
)
def test_ledger(terms, unaccounted, loss):
    close_ledger(terms)
    assert (terms["unaccounted"], terms["loss_percent"]) == (unaccounted, loss)


def test_the_readers_start_without_pandas():
    code = "import sys, suribench.logs, suribench.store; sys.exit('numpy' in sys.modules or 'pandas' in sys.modules)"
    package = Path(__file__).parents[2] / "analysis"
    assert subprocess.run([sys.executable, "-c", code], cwd=package, check=False).returncode == 0


@pytest.mark.parametrize(("uptimes", "loss"), [((8, 16, 24), None), ((8, 16, 24, 27), 40)], ids=["cut", "stopped"])
def test_a_log_that_was_cut_between_two_records_shows_no_loss(tmp_path, uptimes, loss):
    (tmp_path / "eve.json").write_text("".join(eve_record(t, counters(min(t, 24) * 25)) for t in uptimes))
    (tmp_path / "tcpreplay.log").write_text(replay_log(1000))
    assert trial_from_logs(tmp_path, "", {}).measures["loss_percent"] == loss


@pytest.mark.parametrize("totals", [counters(1000), {}])
def test_workers_that_3_0_gives_one_name_stay_apart(tmp_path, totals):
    workers = {f"AFPacketenp65s0f0{n}": counters(100 * n) for n in range(1, 5)}
    text = re.sub(r"(AFPacketenp65s0)f0\d", r"\1", stats_record(5, totals, workers))
    found = read(tmp_path, "stats.log", text)
    assert [thread.packets for thread in found.threads] == [100, 200, 300, 400]
    assert len({thread.name for thread in found.threads}) == 4
    assert (found.totals["decoder.pkts"], found.progress[5]) == (1000, (1000, 1000, 0))
