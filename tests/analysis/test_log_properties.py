"""The readers give back what was logged. From a log that is cut or damaged, they give no number that it never held."""

import gzip
import json
from itertools import accumulate

import pytest
from analysis.samples import RULE, counters, eve_record, replay_log, stats_record
from ansible_collections.suribench.lab.analysis.suribench.logs import (
    files,
    parse_console,
    parse_tcpreplay,
    read_counters,
    trial_from_logs,
)
from hypothesis import given
from hypothesis import strategies as st
from seeded import seeded

WRITERS = {"eve.json": eve_record, "stats.log": stats_record}
LOGS = st.sampled_from(list(WRITERS))
COUNTS = st.just(0) | st.integers(0, 10**14)
# What each record adds to decoded, dropped, alerts and memcap hits.
RUNS = st.lists(st.tuples(st.integers(1, 10**14), COUNTS, COUNTS, COUNTS), min_size=1, max_size=4).map(
    lambda steps: list(accumulate(steps, lambda a, b: tuple(map(sum, zip(a, b, strict=True)))))
)
CONSOLE = (
    "Notice: suricata: This is Suricata version 7.0.10 RELEASE running in SYSTEM mode\n"
    "Info: detect: 1 rule files processed. 23632 rules successfully loaded, 13 rules failed, 0\n"
)


def records(name, run, with_threads=False):
    totals = [counters(*values[:3], **{"flow.memcap": values[3]}) for values in run]
    return [WRITERS[name](n, total, {"W#01": total} if with_threads else None) for n, total in enumerate(totals, 1)]


def figures(found):
    return tuple(map(found.measures().get, ("decoded", "dropped", "alerts", "memcap_hits"))) if found.totals else None


def read(path, content):
    path.write_bytes(content)
    return read_counters(path)


@seeded(100)
@given(LOGS, RUNS, st.booleans(), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", ".gz"]), st.integers(1, 999))
def test_what_was_logged_is_read(tmp_path, monkeypatch, name, run, with_threads, line_end, suffix, chunk):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    monkeypatch.setattr(files, "COMPRESSED_CHUNK_BYTES", chunk)
    content = "".join(records(name, run, with_threads)).replace("\n", line_end).encode()
    found = read(tmp_path / (name + suffix), gzip.compress(content) if suffix else content)
    assert (figures(found), found.runs, found.cut_off) == (run[-1], 1, False)
    assert found.series()["decoded"].values == [0, *(values[0] for values in run)]


@seeded(60)
@given(RUNS, st.lists(st.tuples(st.integers(0, 4), st.text() | st.sampled_from(['"stats"', '{"timestamp"']))))
def test_no_text_in_the_traffic_passes_for_a_stats_record(tmp_path, run, events):
    lines = records("eve.json", run)
    for at, text in events:
        http = {"url": text + eve_record(9, counters(1)), "stats": text}
        lines.insert(at, json.dumps({"timestamp": "x", "event_type": "http", "http": http}, ensure_ascii=False) + "\n")
    found = read(tmp_path / "eve.json", "".join(lines).encode())
    assert (figures(found), found.runs, found.cut_off) == (run[-1], 1, False)


@pytest.mark.parametrize("name", WRITERS)
def test_a_log_cut_at_any_byte_gives_its_last_whole_record_and_says_so(tmp_path, name):
    run = [(1100, 22, 33, 44), (5500, 66, 77, 88)]
    written = records(name, run)
    content, ends = "".join(written).encode(), list(accumulate(map(len, written)))
    # No figure depends on the line end, or on the last digits of the last row of a table.
    spare = 1 if name == "eve.json" else len("000000\n")
    for length in range(len(content) + 1):
        found = read(tmp_path / name, content[:length])
        whole = [values for values, end in zip(run, ends, strict=True) if end - spare <= length]
        assert figures(found) == (whole[-1] if whole else None), length
        rest = content[ends[len(whole) - 1] : length] if whole else b""
        assert not whole or found.cut_off == bool(rest.strip()), length


@seeded(100)
@given(LOGS, RUNS, RUNS, st.integers(0, 9999))
def test_after_a_crash_at_any_byte_the_next_run_counts(tmp_path, name, crashed, run, place):
    first = "".join(records(name, crashed))
    found = read(tmp_path / name, (first[: place % len(first)] + "".join(records(name, run))).encode())
    assert (figures(found), found.cut_off) == (run[-1], False)


@seeded(100)
@given(LOGS, RUNS, st.integers(0, 9999))
def test_a_compressed_log_cut_at_any_byte_says_so(tmp_path, name, run, place):
    content = gzip.compress("".join(records(name, run)).encode())
    found = read(tmp_path / f"{name}.gz", content[: 2 + place % (len(content) - 2)])
    assert figures(found) in (None, *run) and found.cut_off


@seeded(5)
@given(st.integers(200, 10**12), st.integers(10, 10**6))
def test_a_senders_log_cut_at_any_byte_is_right_or_incomplete(sent, failed):
    text = replay_log(sent // 2) + replay_log(sent, failed)
    replays = [parse_tcpreplay(text[:length]) for length in range(len(text) + 1)]
    assert {(replay.sent, replay.failed) for replay in replays if replay.complete} == {(sent // 2, 0), (sent, failed)}


def test_a_console_cut_at_any_byte_is_right_or_silent():
    engines = [parse_console(CONSOLE[:length]) for length in range(len(CONSOLE) + 1)]
    assert {engine.version for engine in engines} == {None, "7.0.10"}
    assert {(engine.rules_loaded, engine.rules_rejected) for engine in engines} == {(None, None), (23632, 13)}


WORDS = [b"\n", b"\0", b"\xff", b"|", b"Date: ", b'"', b"{", b"}", b"[]", b"null", b"-", b".", b"e999", b"9" * 5000]


@seeded(150)
@given(LOGS, st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), st.sampled_from(WORDS)), min_size=1))
def test_mangled_logs_give_a_trial_whose_counts_are_possible(tmp_path, name, edits):
    logs = {name: "".join(records(name, [(5, 1, 0, 0), (900, 100, 9, 0)], True)) + RULE * (name == "stats.log")}
    for file, text in {**logs, "tcpreplay.log": replay_log(1000), "console.log": CONSOLE}.items():
        content = text.encode()
        for place, length, word in edits:
            at = place % len(content)
            content = content[:at] + word + content[at + length :]
        (tmp_path / file).write_bytes(content)
    measures = trial_from_logs(tmp_path, "t", {}, name).measures
    counts = [measures.get(term) or 0 for term in ("sent", "decoded", "dropped", "alerts")]
    assert all(isinstance(count, int) and count >= 0 for count in counts)
