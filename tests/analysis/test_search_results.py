import html
import re
from dataclasses import replace

import pytest
import suribench
from labs import table
from simulated_sensor import FRAME_BYTES, SETTINGS, Sensor, run_search, store_searches
from suribench.cli import main
from suribench.search.probes import Search


def searched(folder, **sensors):
    return store_searches(folder, {name: [run_search(s) for s in runs] for name, runs in sensors.items()})


def test_the_summary_has_each_rate_with_its_bounds_and_no_probe_in_a_median(tmp_path):
    sensors = {"plain": [Sensor(20_000, bursts=0.8)], "tuned": [Sensor(10**6, skipped=0.6)], "broken": [Sensor(10)]}
    text = suribench.summarize(searched(tmp_path, **sensors))
    plain, tuned, broken = table(tmp_path / "summary.csv")

    assert plain["zero_loss_pps_low"] < plain["zero_loss_pps"] <= 16_000 < plain["zero_loss_pps_high"]
    assert plain["capacity_pps_low"] < plain["capacity_pps"] == 20_000 < plain["capacity_pps_high"]
    assert (plain["capacity_bps"], plain["advised_ring_size"]) == (20_000 * FRAME_BYTES * 8, 8192)
    assert (plain["capacity_limit"], plain["zero_loss_limit"]) == ("a worker's CPU", "bursts against the capture ring")
    assert (tuned["capacity_pps"], tuned["capacity_at_least"], broken["capacity_pps"]) == (225_000, "true", None)
    assert plain["zero_loss_bps"] == plain["zero_loss_pps"] * FRAME_BYTES * 8
    assert (plain["trials"], plain["sent"], plain["loss_percent"]) == (1, plain["zero_loss_pps"] * 10, 0)
    assert (tuned["zero_loss_pps"], tuned["zero_loss_pps_high"]) == (225_000, None)
    assert (plain["zero_loss_inspected_percent"], tuned["zero_loss_inspected_percent"]) == (100, 40)
    assert (broken["zero_loss_pps"], broken["zero_loss_pps_high"], broken["trials"]) == (None, 500, 0)
    assert len(table(tmp_path / "trials.csv")) == sum(row["probes"] for row in (plain, tuned, broken))

    for shown in (" ".join(text.split()), html.unescape((tmp_path / "report.html").read_text())):
        assert re.search(r"plain sustains 20,000 packets/s \(128 Mbit/s\)\. It takes .* ring-size of 8192", shown)
        assert "The limit is a worker's CPU" in shown and "The limit is bursts against the capture ring" in shown
        assert re.search(r"tuning=tuned takes at least 225,000 packets/s \(1.44 Gbit/s\).*inspects 40%", shown)
        assert "the sender, which tops out at 250,000" in shown and "below 500" in shown


def test_repetitions_widen_the_bounds(tmp_path):
    row = suribench.load(searched(tmp_path, plain=[Sensor(30_000), Sensor(10_000), Sensor(20_000)])).summary.iloc[0]
    assert row["zero_loss_pps"] == pytest.approx(20_000, rel=0.03) and row["searches"] == 3
    assert row["zero_loss_pps_low"] < 10_100 and row["zero_loss_pps_high"] >= 30_000
    assert (row["capacity_pps_low"], row["capacity_pps"], row["capacity_pps_high"]) == (10_000, 20_000, 30_000)


@pytest.mark.parametrize("kept", [0, 1, 3])
def test_an_unfinished_search_has_no_rate(tmp_path, kept):
    cut = Search(SETTINGS, run_search(Sensor(20_000)).probes[:kept])
    assert "unfinished" in suribench.summarize(store_searches(tmp_path, {"plain": [cut]}))
    assert table(tmp_path / "summary.csv")[0]["zero_loss_pps"] is None


@pytest.mark.parametrize(
    ("candidate", "status"),
    [
        ([Sensor(49_500)], 0),
        ([Sensor(80_000)], 0),
        ([Sensor(40_000)], 1),
        ([Sensor(10)], 1),
        ([Sensor(45_000)], 3),
        ([Sensor(50_000, bursts=0.8)], 3),
        ([Sensor(50_000, bursts=0.3)], 1),
        ([Sensor(80_000, skipped=0.5)], 1),
        ([Sensor(40_000), Sensor(42_000), Sensor(52_000)], 3),
        ([Sensor(50_000, ceiling=20_000)], 3),
    ],
)
def test_compare_judges_by_the_bounds(tmp_path, capsys, candidate, status):
    folders = searched(tmp_path / "a", plain=[Sensor(50_000)]), searched(tmp_path / "b", plain=candidate)
    assert main(["compare", *map(str, folders)]) == status
    assert "zero_loss_pps" in capsys.readouterr().out


def test_two_rates_that_are_only_lower_bounds_do_not_pass(tmp_path):
    folders = [searched(tmp_path / str(pps), plain=[Sensor(pps, ceiling=20_000)]) for pps in (200_000, 19_000)]
    assert suribench.compare(*folders).outcome == 3


def test_a_search_is_not_compared_with_a_sweep(tmp_path):
    search = run_search(Sensor(50_000), replace(SETTINGS, max_pps=1000))
    folders = [store_searches(tmp_path / name, {"plain": [search]}) for name in "ab"]
    (folders[1] / "sweep.json").write_text('{"format": 1}')
    with pytest.raises(suribench.InputError, match="same kind of run"):
        suribench.compare(*folders)


def test_where_bursts_limit_both_searches_only_the_bounds_show_a_change(tmp_path):
    first, *others = [
        searched(tmp_path / str(share), plain=[Sensor(50_000, bursts=share)]) for share in (0.8, 0.6, 0.2)
    ]
    assert [suribench.compare(first, other).outcome for other in others] == [0, 1]


def test_a_gap_that_no_ring_would_close_is_explained(tmp_path):
    fast, slow = Sensor(50_000), Sensor(25_000)
    begun = [fast.probe("ceiling", 0, 1), fast.probe("full", 55_000, 10, 2), fast.probe("pilot", 1000, 1, 3)]
    begun += [slow.probe("full", 26_000, 10, 4), slow.probe("full", 25_000, 10, 5)]
    text = " ".join(suribench.summarize(store_searches(tmp_path, {"plain": [run_search(slow, probes=begun)]})).split())
    assert "spells in which it was slower" in text and "ring-size" not in text
