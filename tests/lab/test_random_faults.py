"""Fifty faults at seeded random moments. `make test-faults` runs all, and SEED=N draws other moments."""

import contextlib
import json
import os
import random
import time
from pathlib import Path

import pytest
from faults import FAULTS, Scene
from labs import Run, fingerprints, wait_for

pytestmark = pytest.mark.big_lab

HOSTS = ("receiver", "sender")
COUNT = 50
# test_faults.py has the first two kinds.
QUICK = (2, 3, 4)
# The default ring holds 0.4 s of this traffic, so a fault that went unnoticed would show as loss.
MATRIX, REPETITIONS, PACKETS = "repetitions: 2\nmatrix: {pps: 5k, duration: 1.5}", [1, 2], 7500
# No machine is faster than this over the preparation, the first trial, and both trials and the report.
PREPARING_S, FIRST_TRIAL_S, MEASURING_S = 5, 3, 7
CASES = [
    pytest.param(number, name, id=f"{number}-{name}", marks=[] if number in QUICK else pytest.mark.all_faults)
    for number, name in enumerate(([*FAULTS] * COUNT)[:COUNT])
]


def await_moment(dice, name, scene):
    """Processes can be hit only in trials; everything else also in the preparation."""
    needs_process = name.startswith(("suricata", "tcpreplay"))
    if not needs_process and dice.random() < 0.2:
        time.sleep(dice.uniform(0, PREPARING_S))
        return
    wait_for(lambda: any(scene.folder.glob("results/trials/.*")) or scene.sweep.poll() is not None)
    time.sleep(dice.uniform(0, FIRST_TRIAL_S if needs_process else MEASURING_S))


def processes_naming(path):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [file.parent.name] * (os.fsencode(path) in file.read_bytes())
    return found


def is_complete(run):
    return run.status == 0 and sorted(row["repetition"] for row in run.valid()) == REPETITIONS


@pytest.mark.parametrize(("number", "name"), CASES)
def test_the_same_command_completes_the_sweep(lab, nothing_unfetched, tmp_path, number, name):
    dice = random.Random(f"{os.environ.get('SEED', 1)}-{number}")
    scene = Scene(lab, tmp_path / "disk", dice.choice([None, round(dice.uniform(0.5, 2), 2)]))
    scene.folder.mkdir()
    (tmp_path / "matrix.yml").write_text(MATRIX)
    results = scene.folder / "results"
    variables = {"matrix": tmp_path / "matrix.yml", "results": results, "sweep_stall_timeout_s": 3}

    with FAULTS[name](scene) as fault:
        scene.sweep = lab.start("sweep.yml", **variables)
        await_moment(dice, name, scene)
        assert scene.sweep.poll() is None, scene.sweep.communicate()[0]
        finished = fingerprints(results)
        fault.strike()
        if scene.seconds:
            time.sleep(scene.seconds)
            fault.mend()
        scene.sweep.wait(timeout=180)
        fault.mend()
        finished = fingerprints(results) | finished

        # At once, while a killed controller's last task may still be running.
        hit = Run(scene.sweep.returncode, "", results)
        run = hit if is_complete(hit) else lab.play("sweep.yml", **variables)
        hit.output = scene.sweep.communicate()[0]
        print(f"The run that was hit:\n{hit.output}\nThe next:\n{run.output * (run is not hit)}")

        assert is_complete(run)
        assert finished.items() <= fingerprints(results).items()
        for row in run.valid():
            assert (row["sent"], row["decoded"], row["unaccounted"]) == (PACKETS, PACKETS, 0)
            events = map(json.loads, (results / "trials" / row["trial"] / "eve.json").read_text().splitlines())
            assert sum(event["event_type"] == "alert" for event in events) == row["alerts"] == row["alerts_expected"]
        assert not list(results.glob("trials/.*")) and not (results / ".claim").exists()
        assert [lab.leftovers(host) for host in HOSTS] == [[], []]
        assert processes_naming(results) == []
