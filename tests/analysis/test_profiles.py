"""From a host's perf summary to profile.json, the tables and the report."""

import json

import pytest
from analysis.samples import read_csv, trial, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import load, summarize
from ansible_collections.suribench.lab.analysis.suribench.record import InputError
from ansible_collections.suribench.lab.analysis.suribench.store import write_trial
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.profile import add_profile

HOSTILE = "=</script><b>Vec<u8>::push</b>"
FRAMES = [
    ["libc.so.6", ""],
    ["suricata", "TmThreadsSlotVarRun"],
    ["suricata", ""],
    ["suricata", HOSTILE],
    ["libc.so.6", "pthread_mutex_lock"],
    ["kernel", "perf_trace_sys_enter"],
    ["kernel", "filter_match_preds"],
    ["libhs.so.5", ""],
]


def cpu_summary():
    weights = [([0, 0, 1, 2, 2], 10), ([0, 1, 2], 20), ([0, 1, 3, 3], 40), ([0, 1, 5, 6], 5), ([0, 1, 2, 7], 25)]
    return {
        "clock": "cycles",
        "hertz": 499,
        "frames": FRAMES,
        "stacks": [{"thread": 11, "frames": frames, "samples": 2, "period": period} for frames, period in weights],
        "threads": {
            "10": {"name": "FM#01", "seconds": {"mutex": 5, "sleep": 5}, "waits": {}},
            "11": {"name": "W#01-rx0", "seconds": {"running": 3, "mutex": 1, "poll": 6}, "waits": {}},
        },
        "locks": [
            {"frames": [0, 1, 2, 3, 4, 0], "seconds": 1, "waits": 2},
            {"frames": [2, 2, 3, 4], "seconds": 5, "waits": 1},
        ],
    }


def call_summary(polls):
    return {"calls": [["W#01", "poll", polls], ["W#02", "poll", polls], ["W#01", "write", 20], ["CS", "write", 30]]}


def add(attempt, folder, summary, window=(100, 110)):
    (folder / "perf-summary.json").write_text(json.dumps({"began": 100, "ended": 110, **summary}))
    return add_profile(attempt, folder, *window)


def write_profiled_sweep(folder, cells):
    """`cells` is a list of (factors, summaries)."""
    planned = [(factors, [trial() for __ in summaries]) for factors, summaries in cells]
    write_sweep(folder, planned)
    for (__, attempts), (__, summaries) in zip(planned, cells, strict=True):
        for attempt, summary in zip(attempts, summaries, strict=True):
            assert add(attempt, folder / "trials" / attempt.id, summary) is None
            write_trial(attempt, folder / "trials" / attempt.id)
    return folder


@pytest.fixture
def sweep(tmp_path):
    cells = [
        ({"profile": "none", "capture_threads": 1}, [{}]),
        ({"profile": "cpu", "capture_threads": 1}, [cpu_summary(), cpu_summary()]),
        ({"profile": "syscalls", "capture_threads": 1}, [call_summary(polls) for polls in (100, 200, 900)]),
        ({"profile": "syscalls", "capture_threads": 2}, [{"calls": [["W#01", "futex", 7]]}]),
    ]
    return write_profiled_sweep(tmp_path / "sweep", cells)


@pytest.mark.parametrize(
    ("summary", "window", "reason"),
    [
        (None, (100, 110), "left no profile"),
        ({"error": "perf lost events."}, (100, 110), "perf lost events"),
        ({"calls": []}, (100, 110), "empty"),
        (call_summary(1), (100, 113), "misses the start or the end"),
    ],
)
def test_a_trial_without_its_profile_is_refused(tmp_path, summary, window, reason):
    attempt = trial()
    attempt.factors["profile"] = "syscalls"
    assert reason in (add(attempt, tmp_path, summary, window) if summary else add_profile(attempt, tmp_path, *window))
    assert not (tmp_path / "profile.json").exists()


def test_functions_are_weighed_by_period_and_the_unnamed_are_grouped_by_library(sweep):
    table = load(sweep).profiles["functions"].set_index("function")
    own = {HOSTILE: 40, "[unnamed in suricata]": 30, "[unnamed in libhs.so.5]": 25, "[perf's own work]": 5}
    assert table.own_percent[table.own_percent > 0].to_dict() == pytest.approx(own)
    # A function that calls itself counts once.
    assert table.total_percent[[HOSTILE, "TmThreadsSlotVarRun"]].tolist() == pytest.approx([40, 100])


def test_waits_are_given_by_thread_by_lock_and_for_the_packet_threads(sweep):
    results = load(sweep)
    assert results.profiles["threads"].set_index("thread").mutex_s.to_dict() == {"FM#01": 5, "W#01-rx0": 1}
    locks = results.profiles["locks"][["asked_for_by", "waits", "waited_s"]].to_numpy().tolist()
    assert locks == [[f"[unnamed in suricata] > {HOSTILE} > pthread_mutex_lock", 3, 6]]
    cell = results.summary.set_index("profile").loc["cpu"]
    assert (cell.mutex_wait_percent, cell.poll_wait_percent) == (10, 60)


def test_calls_are_medians_over_trials_and_sums_over_threads(sweep):
    results = load(sweep)
    polls = results.profiles["syscalls"].set_index("call").loc["poll"]
    assert (polls.calls, polls.per_second, polls.per_1000_packets) == (400, 40, 4)
    assert results.summary.syscalls.dropna().tolist() == [450, 7]


def test_calls_per_packet_are_those_of_the_packet_threads(sweep):
    results = load(sweep)
    writes = results.profiles["syscalls"].set_index("call").loc["write"]
    assert (writes.calls, writes.per_1000_packets) == (50, 0.2)
    assert results.summary.syscalls_per_1000_packets.dropna().tolist() == [4.2, 0.07]


def test_the_terminal_the_files_and_the_report_show_profiles_and_keep_names_as_text(sweep):
    text = summarize(sweep)
    assert "poll 400, write 50" in text
    assert f"{HOSTILE} (40.0%)" in text
    assert read_csv(sweep / "profile_functions.csv")[0]["function"] == f"'{HOSTILE}"
    report = (sweep / "report.html").read_text()
    assert 'data-figure="flame"' in report
    assert "<b>Vec" not in report
    assert "\\u003cb>Vec" not in report


def test_a_sweep_without_profiles_gets_no_profile_files(tmp_path):
    summarize(write_sweep(tmp_path, [({"profile": "none"}, [trial()])]))
    assert not list(tmp_path.glob("profile_*"))
    assert 'id="cpu-profiles"' not in (tmp_path / "report.html").read_text()


def test_a_damaged_profile_is_named(sweep):
    (sweep / "trials/c1-1/profile.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match="c1-1"):
        summarize(sweep)


def test_many_large_profiles_add_little_to_the_report(tmp_path):
    large = cpu_summary() | {
        "frames": [["suricata", f"Function{number}"] for number in range(1000)],
        "stacks": [{"thread": 11, "frames": [n, n + 300, n + 600], "samples": 1, "period": 1} for n in range(300)],
    }
    sizes = []
    for kind in ("none", "cpu"):
        cells = [({"profile": kind, "pps": 1000 + number}, [large]) for number in range(70)]
        summarize(write_profiled_sweep(tmp_path / kind, cells))
        sizes.append((tmp_path / kind / "report.html").stat().st_size)
    assert sizes[1] - sizes[0] < 1_200_000
