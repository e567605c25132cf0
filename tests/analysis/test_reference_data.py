"""Real logs with known answers."""

import random
import shutil

import pytest
from ansible_collections.suribench.lab.analysis.suribench import compare, load, summarize

# The result table of Xiangyu Bu's 2016 study: dropped, decoded and decoded bytes.
PUBLISHED = {
    ("bare", 1): (0, 142202, 157287081),
    ("docker", 1): (0, 142202, 157287081),
    ("docker_macvtap", 1): (0, 142203, 157287081),
    ("vm", 1): (18788, 71412, 79238466),
    ("bare", 2): (0, 284404, 314574162),
    ("docker", 2): (0, 284404, 314574162),
    ("docker_macvtap", 2): (0, 284405, 314574232),
    ("vm", 2): (98456, 81927, 90416861),
    ("bare", 4): (67126, 500749, 552477875),
    ("docker", 4): (67064, 500793, 553071996),
    ("docker_macvtap", 4): (81282, 487527, 537692948),
    ("vm", 4): (277529, 81260, 89281369),
}
CLEAN = {"sent": 21140, "decoded": 21140, "decoded_bytes": 17917768, "dropped": 0, "alerts": 40, "loss_percent": 0}
OVERLOAD = {"sent": 105700, "captured": 105700, "unaccounted": 0}
KNOWN = {
    **{(version, "clean"): CLEAN for version in ("3.0.1", "3.2.5", "4.1.10", "6.0.1", "7.0.10", "8.0.9")},
    ("3.0.1", "overload"): OVERLOAD | {"dropped": 90469, "decoded": 15231},
    ("4.1.10", "overload"): OVERLOAD | {"dropped": 90918, "decoded": 14782},
    ("7.0.10", "overload"): OVERLOAD | {"dropped": 90059, "decoded": 15641},
    ("7.0.10", "rss_default_key"): {"dropped": 0, "alerts": 39, "wrong_thread": 220},
    ("7.0.10", "rss_symmetric_key"): {"dropped": 0, "alerts": 40, "wrong_thread": 0},
    ("7.0.10", "xdp_failed_to_load"): {"decoded": 21140},
    ("8.0.9", "xdp_bypass"): {"captured": 9572},
}


def test_the_studys_table_and_conclusion(shared_data, tmp_path):
    results = load(shared_data("study-2016"))
    summary = results.summary.set_index(["setup", "load"])
    for cell, figures in PUBLISHED.items():
        assert list(summary.loc[cell, ["dropped", "decoded", "decoded_bytes"]]) == pytest.approx(figures, rel=0.005)
    assert set(summary.loc[["bare", "docker"], "rank"]) == {1}
    assert set(summary.loc[["bare", "docker"], "verdict"]) == {"level"}
    assert set(summary.loc["vm", "verdict"]) == {"behind"}
    assert summary.loc["vm", "speedup"].max() < 0.51
    assert summary["trials"].sum() == 359
    assert set(results.findings["cell"]) == {f"load={load}, setup=vm" for load in (1, 2, 4)}
    conclusion = "setup=bare and setup=docker rank first under all 3 loads; setup=vm is behind under each."
    assert conclusion in summarize(shared_data("study-2016"), tmp_path)


@pytest.mark.parametrize("removed", ["eve.json", "stats.log"])
def test_known_counts_from_either_log(shared_data, tmp_path, removed):
    shutil.copytree(shared_data("suricata-outputs"), tmp_path / "logs", ignore=shutil.ignore_patterns(removed))
    results = load(tmp_path / "logs")
    trials = results.trials.set_index(["version", "case"])
    assert set(trials.index) == set(KNOWN)
    for case, counts in KNOWN.items():
        assert dict(trials.loc[case, list(counts)]) == counts
        if "sent" not in counts:
            assert trials.loc[case, ["sent", "bypassed", "loss_percent"]].isna().all()
    assert set(trials["memcap_hits"]) == {0}
    findings = results.findings.query("kind != 'uneven_workers'")
    assert list(zip(findings["kind"], findings["cell"], strict=True)) == [
        ("xdp_not_loaded", "version=7.0.10, case=xdp_failed_to_load"),
        ("split_flows", "version=7.0.10, case=rss_default_key"),
    ]


def test_compare_catches_macvtap_and_passes_docker(shared_data):
    study = shared_data("study-2016")
    assert compare(study / "setup=bare/load=4", study / "setup=docker_macvtap/load=4").outcome == 1
    table = compare(study / "setup=bare", study / "setup=docker_macvtap").table
    assert set(table.query("verdict == 'regression'")["cell"]) == {"load=4"}
    assert compare(study / "setup=bare", study / "setup=docker").outcome == 0


def test_random_halves_rarely_raise_an_alarm(shared_data, tmp_path):
    study, shuffle, tries = shared_data("study-2016"), random.Random(1).shuffle, 40
    alarms = 0
    for attempt in range(tries):
        halves = [tmp_path / f"{attempt}{side}" for side in "ab"]
        for cell in sorted(study.glob("*/*/")):
            samples = sorted(cell.iterdir())
            shuffle(samples)
            for position, sample in enumerate(samples):
                link = halves[position % 2] / sample.relative_to(study)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(sample)
        alarms += compare(*halves).outcome == 1
    assert alarms <= 0.05 * tries
