import random

import pytest
from analysis.samples import trial, trials, write_sweep
from ansible_collections.suribench.lab.analysis.suribench import compare
from ansible_collections.suribench.lab.analysis.suribench.cli import main


@pytest.fixture
def run(tmp_path, capsys):
    def run(before, after, *options, provenances=(None, None)):
        sides = [
            write_sweep(tmp_path / name, cells if isinstance(cells[0], tuple) else [({"pps": 1}, cells)], provenance)
            for name, cells, provenance in zip("ab", (before, after), provenances, strict=True)
        ]
        code = main(["compare", *map(str, sides), *options])
        return code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("candidate", "code"),
    [
        ({}, 0),
        ({"cpu": 30}, 0),
        ({"cpu": 52}, 0),
        ({"dropped": 50}, 0),
        ({"alerts": 41}, 0),
        ({"cpu": 56}, 1),
        ({"dropped": 500}, 1),
        ({"alerts": 39}, 1),
        ({"shortfalls": ["backlog"]}, 1),
        ({"count": 5}, 3),
        ({"count": 1, "dropped": 90_000}, 3),
        ({"count": 4, "dropped": 90_000}, 1),
    ],
    ids=str,
)
def test_exit_code(run, candidate, code):
    assert run(trials(), trials(**candidate))[0] == code


@pytest.mark.parametrize(("candidate", "option"), [({"cpu": 52}, "--min-effect=2%"), ({"dropped": 50}, "--min-loss=0")])
def test_the_smallest_effect_can_be_lowered(run, candidate, option):
    assert run(trials(), trials(**candidate), option)[0] == 1


@pytest.mark.parametrize(("shift", "code"), [(5, 0), (25, 3), (55, 1)])
def test_a_worse_median_passes_only_where_it_looks_like_noise(run, shift, code):
    before, after = ([trial(cpu_percent=start + 10 * n) for n in range(6)] for start in (30, 30 + shift))
    found, text = run(before, after)
    assert (found, "Worse, but within the noise: 1 median" in text) == (code, code == 0)


@pytest.mark.parametrize(
    ("before", "after"), [([0] * 6, [0, 0, 0, 50, 50, 50]), ([40, 50, 51, 54, 63, 73], [62, 70, 72, 72, 77, 84])]
)
def test_a_large_unconfirmed_rise_in_loss_does_not_pass_among_many_cells(run, before, after):
    sides = [
        [({"pps": 0}, [trial(dropped=1000 * loss) for loss in losses]), *noisy_cells(range(1, 8))]
        for losses in (before, after)
    ]
    assert run(*sides)[0] == 3


def noisy_cells(rates, extra_drops=0):
    """Every measure varies, so each is a test to correct for."""
    steps = [(20_000 + extra_drops + 1000 * n, 50 + 3 * n) for n in range(6)]
    return [
        (
            {"pps": pps},
            [trial(dropped=d, cpu_percent=level, host_cpu_percent=level, alerts=level) for d, level in steps],
        )
        for pps in rates
    ]


@pytest.mark.parametrize("cells", [4, 8, 12])
def test_six_separated_trials_confirm_one_regression_in_a_noisy_matrix(run, cells):
    assert run(noisy_cells(range(cells)), noisy_cells([0], 6000) + noisy_cells(range(1, cells)))[0] == 1


@pytest.mark.parametrize(("seconds", "cpu", "code"), [(20, 50, 1), (5, 100, 0)])
def test_reading_a_file_is_judged_by_time(run, seconds, cpu, code):
    offline = {"generator": "offline"}
    assert run([(offline, trials(traffic_s=10))], [(offline, trials(traffic_s=seconds, cpu=cpu))])[0] == code


def test_a_different_number_of_packets_sent_is_among_the_differences(run):
    __, text = run(trials(achieved_pps=500), trials(sent=900, achieved_pps=500))
    assert "sent in all trials: 100,000 packets at 500 pps -> 900 packets at 500 pps" in text


def test_more_cpu_for_less_loss_is_no_regression(run):
    assert run(trials(dropped=50_000), trials(cpu=95))[0] == 0


@pytest.mark.parametrize("second", [[], [({"pps": 2}, [trial(status="invalid")])]], ids=["absent", "invalid"])
def test_a_cell_without_trials_does_not_pass(run, second):
    code, text = run([({"pps": 1}, trials()), ({"pps": 2}, trials())], [({"pps": 1}, trials()), *second])
    assert (code, "no valid trial in 1 cell" in text, "Add repetitions" in text) == (3, True, False)


def test_different_traffic_is_bad_input(run):
    code, text = run([({"pps": 1000}, trials())], [({"pps": 500}, trials())])
    assert (code, "pps=1000" in text, "pps=500" in text) == (2, True, True)


def test_what_differs_is_named_in_markdown(run):
    before, after = ([({"pps": 1, "suricata": name}, trials())] for name in ("old", "<b>|new"))
    provenances = [{"hosts": {"rx": {"kernel": kernel, "info": f"same\ngcc {kernel}"}}} for kernel in ("6.1", "6.12")]
    code, text = run(before, after, "--markdown", provenances=provenances)
    assert (code, text.splitlines()[0]) == (0, "**No regression in 1 cell.**")
    assert r"| factor.suricata | old | \<b\>\|new |" in text
    assert "| hosts.rx.kernel | 6.1 | 6.12 |" in text
    assert "| hosts.rx.info | gcc 6.1 | gcc 6.12 |" in text


def test_like_runs_of_many_noisy_cells_normally_pass(tmp_path):
    noise = random.Random(1)

    def sweep(name):
        cells = [({"pps": pps}, [trial(cpu_percent=noise.uniform(10, 90)) for __ in range(6)]) for pps in range(10)]
        return write_sweep(tmp_path / name, cells)

    # Without the correction for ten tests, a third of these would be alarms.
    outcomes = [compare(sweep(f"a{n}"), sweep(f"b{n}")).outcome for n in range(40)]
    assert outcomes.count(1) <= 4
    assert outcomes.count(0) >= 32


@pytest.mark.parametrize(("name", "digest", "code"), [("a.pcap", "1", 0), ("moved.pcap", "1", 0), ("a.pcap", "2", 2)])
def test_a_trace_is_known_by_its_content(run, name, digest, code):
    sides = [("a.pcap", "1"), (name, digest)]
    cells = [[({"trace": trace}, trials())] for trace, __ in sides]
    assert run(*cells, provenances=[{"traces": {trace: {"sha256": sha256}}} for trace, sha256 in sides])[0] == code


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ([0] * 6, [0] * 4 + [35, 60], 3),
        ([0] * 6, [0] * 5 + [20], 3),
        ([0] * 30, [0] * 17 + [70] * 13, 1),
        ([0] * 29 + [70], [0] * 17 + [70] * 13, 1),
        ([20, 21, 22] * 2, [20, 21, 21, 22, 65, 70], 3),
        ([0] * 5 + [6], [0] * 4 + [80] * 2, 3),
        ([0] * 5 + [21], [0] * 3 + [80] * 3, 3),
        ([0] * 4 + [20] * 2, [0] * 4 + [60] * 2, 3),
        ([0] * 5 + [40], [0] * 5 + [45], 0),
        ([0] * 6, [0] * 5 + [1], 0),
    ],
)
def test_heavy_loss_in_a_minority_of_trials_does_not_pass(run, before, after, code):
    assert run(*([trial(dropped=1000 * loss) for loss in losses] for losses in (before, after)))[0] == code


def test_a_backlog_in_a_minority_of_trials_does_not_pass(run):
    assert run(trials(30), trials(17) + trials(13, shortfalls=["backlog"]))[0] == 1


@pytest.mark.parametrize(("before", "after", "code"), [(0, 6, 1), (0, 2, 1), (0, 1, 3), (6, 6, 3), (3, 0, 0)])
def test_an_engine_that_crashes_never_passes(run, before, after, code):
    found, text = run(*(trials() + [trial(status="failed") for __ in range(count)] for count in (before, after)))
    assert (found, "crashes" in text) == (code, True)


@pytest.mark.parametrize(("before", "after"), [((3, 3), (0, 6)), ((6, 1), (6, 6))])
def test_running_out_of_memory_more_often_does_not_pass(run, before, after):
    starved = [
        [trial(status="failed", details={"out_of_memory": True}) for __ in range(n)] for __, n in (before, after)
    ]
    assert run(trials(before[0]) + starved[0], trials(after[0]) + starved[1])[0] == 3


def test_disturbed_attempts_are_no_crashes(run):
    assert run(trials(), trials() + [trial(status="failed", details={"disturbed": True}) for __ in range(9)])[0] == 0
