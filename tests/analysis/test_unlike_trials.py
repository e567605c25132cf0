"""Unlike things are never pooled."""

import pytest
from analysis.samples import trials, write_logs, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import InputError, compare, load


def cells_of(root, *folders):
    for folder in folders:
        write_logs(root / folder, decoded=100)
    return list(load(root).summary["trials"])


def test_folders_without_factors_are_cells(tmp_path):
    for number in (1, 2):
        write_logs(tmp_path / f"old/repetition={number}", decoded=25, dropped=75, sent=100)
        write_logs(tmp_path / f"new/repetition={number}", decoded=100, sent=100)
    (tmp_path / "old/loop").symlink_to(tmp_path)
    results = load(tmp_path)
    assert dict(zip(results.summary["folder"], results.summary["loss_percent"], strict=True)) == {"new": 0, "old": 75}
    assert any("repetition=1" in notice for notice in results.notices)


@pytest.mark.parametrize(
    ("folders", "trials"),
    [
        (["run1", "run2", "Run 7"], [3]),
        (["a/01/log", "a/02/log", "b/01/log"], [2, 1]),
        (["x=1/2024-05-01T10:00", "x=1/20240502-0930"], [2]),
        (["1", "2", "4"], [1, 1, 1]),
        (["1/repetition=1", "2/repetition=1"], [1, 1]),
        (["threads1", "threads2"], [1, 1]),
        (["v6", "v7"], [1, 1]),
        (["load=1/stock", "load=1/tuned", "load=2/stock"], [1, 1, 1]),
        (["folder=x/a", "folder=x/b"], [1, 1]),
        ([".", "earlier"], [1, 1]),
    ],
    ids=str,
)
def test_only_names_that_plainly_count_are_repetitions(tmp_path, folders, trials):
    assert cells_of(tmp_path, *folders) == trials


def test_repetitions_of_other_releases_or_other_traffic_are_told_apart(tmp_path):
    for number, (version, sent) in enumerate([("6.0.1", 100), ("7.0.10", 100), ("7.0.10", 104), ("7.0.10", 900)]):
        write_logs(tmp_path / f"repetition={number}", decoded=sent, sent=sent)
        (tmp_path / f"repetition={number}/console.log").write_text(f"This is Suricata version {version} RELEASE\n")
    summary = load(tmp_path).summary
    assert list(zip(summary["suricata_version"], summary["trials"], strict=True)) == [
        ("6.0.1", 1),
        ("7.0.10", 2),
        ("7.0.10", 1),
    ]


def flows(copies, **settings):
    return trials(3, details={"flows_reused": bool(copies), "flow_copies": copies}, **settings)


def test_trials_whose_flows_were_made_differently_neither_mix_nor_compete(tmp_path):
    cells = [({"threads": 1}, flows(None) + flows(2, cpu=30) + flows(8, cpu=40)), ({"threads": 2}, flows(8, cpu=80))]
    summary = load(write_sweep(tmp_path, cells)).summary
    assert list(zip(summary["flow_copies"], summary["trials"], summary["rank"], strict=True)) == [
        ("enough", 3, 1),
        (2, 3, 1),
        (8, 3, 1),
        (8, 3, 2),
    ]


@pytest.mark.parametrize("copies", [(None, 4), (2, 4)])
def test_compare_refuses_flows_that_were_made_differently(tmp_path, copies):
    with pytest.raises(InputError, match="reused from 4 copies of the trace in the candidate"):
        compare(*(write_sweep(tmp_path / str(count), [({}, flows(count))]) for count in copies))
