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


@pytest.mark.parametrize(("count", "code"), [(6, 3), (12, 0)])
def test_a_worse_median_in_noisy_trials_needs_more_of_them_to_pass(run, count, code):
    before, after = ([trial(cpu_percent=shift + 10 * (n % 6)) for n in range(count)] for shift in (30, 35))
    assert run(before, after)[0] == code


def test_more_cpu_for_less_loss_is_no_regression(run):
    assert run(trials(dropped=50_000), trials(cpu=95))[0] == 0


@pytest.mark.parametrize("second", [[], [({"pps": 2}, [trial(status="failed")])]], ids=["absent", "failed"])
def test_a_cell_without_trials_does_not_pass(run, second):
    assert run([({"pps": 1}, trials()), ({"pps": 2}, trials())], [({"pps": 1}, trials()), *second])[0] == 3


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


def test_many_noisy_cells_rarely_raise_a_false_alarm(tmp_path):
    noise = random.Random(1)

    def sweep(name):
        cells = [({"pps": pps}, [trial(cpu_percent=noise.uniform(10, 90)) for _ in range(6)]) for pps in range(10)]
        return write_sweep(tmp_path / name, cells)

    # Without the correction for ten tests, a third of these would be alarms.
    assert sum(compare(sweep(f"a{n}"), sweep(f"b{n}")).outcome == 1 for n in range(40)) <= 4
