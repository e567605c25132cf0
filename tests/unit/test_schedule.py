"""Whole sweeps through the campaign, with made-up trials in a real results folder."""

import json
import random
from collections import Counter
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.analysis.suribench.record import Trial
from ansible_collections.suribench.lab.analysis.suribench.stopping import Rule
from ansible_collections.suribench.lab.analysis.suribench.store import read_trial, read_trials
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns import run as running
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.sweep.campaign import Sweep
from ansible_collections.suribench.lab.plugins.plugin_utils.design.boot import Boot
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from campaigns import begin, commit, take_turn

OUT_OF_MEMORY = -1
DISTURBED = -2
ADAPTIVE = (20, Rule(6, 0.02))


@pytest.fixture(autouse=True)
def no_hosts(monkeypatch):
    monkeypatch.setattr(running, "standing_boot", lambda hosts: Boot("6.12", ()))


def design(demands, pair, seed, arguments):
    cells = [
        SimpleNamespace(
            **dict(
                zip(("repetitions", "stopping"), demand if isinstance(demand, tuple) else (demand, None), strict=True)
            ),
            id=f"c{number}",
            factors={"load": number},
            filled_in=[],
            engine={},
            traffic={"seconds": 10},
            boot=Boot("6.12", arguments(number)),
        )
        for number, demand in enumerate(demands)
    ]
    hosts = SimpleNamespace(receiver=pair, sender="s", senders=["s"], shared_kernel=False)
    return SimpleNamespace(
        cells={cell.id: cell for cell in cells}, hosts=hosts, plan=SimpleNamespace(matrix=SimpleNamespace(seed=seed))
    )


def steady(order):
    return 1000


def sweep(folder, demands, pairs="A", *, decoded=steady, dies=(), stop_after=None, seed="1", arguments=lambda n: ()):
    """Pairs take random turns. `decoded` gives None for an invalid trial; `dies` is (pair, after how many trials)."""
    designs = {pair: design(demands, pair, seed, arguments) for pair in pairs}
    dice, began = random.Random(seed), f"run {len(read_trials(folder))}"
    state = begin(Sweep, designs[pairs[0]], pairs, folder, began)
    run = SimpleNamespace(orders=[], lines=[])
    batches = {pair: [] for pair in pairs}
    while batches and len(run.orders) != stop_after:
        pair = dice.choice(list(batches))
        if not batches[pair]:
            turn, batches[pair] = take_turn(state, designs[pair], batches)
            run.lines += turn.warnings
            if turn.done:
                del batches[pair]
        elif (pair, sum(order["receiver"] == pair for order in run.orders)) == dies:
            del batches[pair]
        else:
            run.orders.append(order := batches[pair].pop(0))
            run.lines.append("\n".join(commit(state, order, trial_of(order, decoded(order)))))
    if stop_after is None:
        state.campaign._settle()
    run.refusal = state.campaign.refusal
    return run


def trial_of(order, decoded):
    trial = Trial(
        **{name: order[name] for name in ("id", "factors", "cell", "repetition", "attempt", "receiver", "run")}
    )
    trial.status, trial.loss_free = "invalid" if decoded is None else "ok", True
    trial.measures = {"decoded": decoded, "sent": 1000, "bypassed": 0, "cpu_percent": 1, "loss_percent": 0}
    if decoded == OUT_OF_MEMORY:
        trial.status, trial.out_of_memory = "failed", True
    if decoded == DISTURBED:
        trial.status, trial.disturbed = "invalid", True
    return trial


def mixes(folder):
    """Of each cell, the pairs of its valid trials."""
    valid = [trial for trial in read_trials(folder) if trial.status == "ok"]
    return {cell: "".join(sorted(t.receiver for t in valid if t.cell == cell)) for cell in {t.cell for t in valid}}


def noisy_second_cell(order):
    return 1000 + 100 * order["repetition"] * (order["cell"] == "c1")


def test_each_round_covers_the_matrix_in_an_order_that_the_seed_fixes(tmp_path):
    def cells(name, seed):
        return [order["cell"] for order in sweep(tmp_path / name, [2] * 20, seed=seed).orders]

    order = cells("one", "1")
    assert sorted(order[:20]) == sorted(order[20:]) == sorted(f"c{number}" for number in range(20))
    assert order[:20] != order[20:]
    assert cells("same", "1") == order != cells("other", "2")


def test_a_round_starts_on_the_boot_that_the_last_one_ended_with(tmp_path):
    orders = sweep(tmp_path, [2] * 6, arguments=lambda number: ("isolcpus=1",) * (number % 2)).orders
    assert [int(order["cell"][1:]) % 2 for order in orders] == [0] * 3 + [1] * 6 + [0] * 3
    assert [number for number, order in enumerate(orders) if order["starts_block"]] == [0, 3, 9]


def test_retries_are_bounded_in_a_run_and_resume_in_the_next(tmp_path):
    first = sweep(tmp_path, [3], decoded=lambda order: None if order["repetition"] == 2 else 1000)
    assert [order["id"] for order in first.orders][3:] == ["c0-r002-a2", "c0-r002-a3"]
    assert [order["id"] for order in sweep(tmp_path, [3]).orders] == ["c0-r002-a4"]
    assert not sweep(tmp_path, [3]).orders


def test_disturbed_trials_use_up_no_attempt(tmp_path):
    fates = [DISTURBED, DISTURBED, None, DISTURBED, None, 1000]
    run = sweep(tmp_path, [1], decoded=lambda order: fates[order["attempt"] - 1])
    assert (len(run.orders), run.refusal) == (6, None)


def test_a_machine_that_stays_busy_ends_the_run_and_a_busy_pair_leaves_it(tmp_path):
    assert "too busy" in sweep(tmp_path / "one", [6], decoded=lambda order: DISTURBED).refusal
    run = sweep(tmp_path / "two", [6], "AB", decoded=lambda order: DISTURBED if order["receiver"] == "B" else 1000)
    assert not run.refusal and any("B stayed too busy" in line for line in run.lines)
    assert [trial.receiver for trial in read_trials(tmp_path / "two") if trial.status == "ok"] == ["A"] * 6


def test_a_cell_stops_when_it_is_precise_and_resumes_to_the_same_end(tmp_path):
    first = sweep(tmp_path, [ADAPTIVE] * 2, decoded=noisy_second_cell, stop_after=15)
    assert first.lines[0].startswith("[ 1/12+]") and "ETA 1 min 50 s to 6 min 30 s" in first.lines[0]
    last = sweep(tmp_path, [ADAPTIVE] * 2, decoded=noisy_second_cell).lines[-1]
    assert mixes(tmp_path) == {"c0": "A" * 6, "c1": "A" * 20}
    assert last.startswith("[26/26]") and last.endswith("ETA 0 s")


def test_an_adaptive_cell_that_always_fails_stops_at_its_min(tmp_path):
    assert len(sweep(tmp_path, [ADAPTIVE], decoded=lambda order: None).orders) == 6 * 3


@pytest.mark.parametrize(
    ("demands", "pairs", "expected"),
    [
        ([3, 3], "AB", ["AAB", "AAB"]),
        ([1, 1], "AB", ["A", "A"]),
        ([3, 6], "AB", ["AABB", "AAABBB"]),
        ([ADAPTIVE] * 2, "AB", ["AAABBB", "A" * 10 + "B" * 10]),
        ([ADAPTIVE] * 2, "ABC", ["AABBCC", "A" * 6 + "B" * 6 + "C" * 6]),
    ],
)
def test_every_cell_has_the_same_mix_of_pairs(tmp_path, demands, pairs, expected):
    sweep(tmp_path, demands, pairs, decoded=noisy_second_cell)
    assert mixes(tmp_path) == dict(zip(("c0", "c1"), expected, strict=True))


def test_a_lost_pair_keeps_its_whole_repetitions_and_the_others_run_the_rest(tmp_path):
    run = sweep(tmp_path, [6] * 3, "AB", dies=("B", 4))
    assert set(mixes(tmp_path).values()) == {"AAAAAB"}
    assert "The pair of B was lost. Its trials go to A." in run.lines
    (aside,) = [trial for trial in read_trials(tmp_path) if trial.status != "ok"]
    assert aside.reason == "Set aside: A took this repetition of every cell over from B."
    assert not sweep(tmp_path, [6] * 3, "AB").orders


def test_cells_that_stop_early_do_not_keep_more_of_a_lost_pair_than_the_others(tmp_path):
    sweep(tmp_path, [ADAPTIVE] * 2, "AB", decoded=noisy_second_cell, dies=("B", 7))
    assert mixes(tmp_path) == {"c0": "A" * 6, "c1": "A" * 20}
    assert not sweep(tmp_path, [ADAPTIVE] * 2, "AB").orders


def test_a_repetition_without_an_answer_takes_its_counterpart_along_until_it_has_one(tmp_path):
    sweep(tmp_path, [6] * 2, "AB", decoded=lambda o: None if (o["cell"], o["repetition"]) == ("c1", 4) else 1000)
    assert mixes(tmp_path) == {"c0": "AAABBB", "c1": "AABB"}
    assert len(sweep(tmp_path, [6] * 2, "AB").orders) == 1
    assert set(mixes(tmp_path).values()) == {"AAABBB"}


def second_cell_on_b(decoded):
    return lambda order: decoded if (order["cell"], order["receiver"]) == ("c1", "B") else 1000


@pytest.mark.parametrize("seed", "12345")
def test_a_pair_that_cannot_measure_a_cell_leaves_all_cells_to_the_others(tmp_path, seed):
    run = sweep(tmp_path, [10] * 4, "AB", decoded=second_cell_on_b(None), seed=seed)
    assert set(mixes(tmp_path).values()) == {"A" * 10}
    assert len({order["id"] for order in run.orders}) == len(run.orders)
    assert any("The pair of B gave no valid trial of load=1" in line for line in run.lines)


def test_a_cell_that_runs_out_of_memory_on_one_pair_gets_no_median_from_the_other(tmp_path):
    run = sweep(tmp_path, [ADAPTIVE] * 2, "AB", decoded=second_cell_on_b(OUT_OF_MEMORY))
    assert len(run.orders) == 12 and mixes(tmp_path) == {"c0": "AAABBB"}
    # A third cell needs the absent pair's repetitions, so all of them go to the other.
    sweep(tmp_path, [ADAPTIVE] * 3, "A")
    assert set(mixes(tmp_path).values()) == {"A" * 6} and len(mixes(tmp_path)) == 3
    assert not any(trial.out_of_memory for trial in read_trials(tmp_path))


def test_cells_that_left_the_matrix_hold_the_results_to_their_pairs(tmp_path):
    sweep(tmp_path, [2] * 2, "AB")
    with pytest.raises(InputError, match="no longer has, measured on A, B"):
        sweep(tmp_path, [4], "A")
    assert len(sweep(tmp_path, [4], "AB").orders) == 2


def test_a_new_pair_takes_new_repetitions_and_new_cells_follow_the_old_ones(tmp_path):
    sweep(tmp_path, [2], "A")
    assert Counter(order["receiver"] for order in sweep(tmp_path, [4] * 2, "AB").orders) == {"A": 2, "B": 4}
    assert set(mixes(tmp_path).values()) == {"AABB"}


@pytest.mark.parametrize("seed", range(40))
def test_the_mix_survives_failures_losses_and_interruptions(tmp_path, seed):
    dice = random.Random(seed)
    demands = dice.choice([[5] * 3, [2, 3, 7], [ADAPTIVE, ADAPTIVE, 4]])

    def flaky(order):
        return None if order["attempt"] == 1 and dice.random() < 0.2 else noisy_second_cell(order)

    for stop_after in (dice.randrange(20), dice.randrange(20), None):
        pairs = dice.choice(["AB", "ABC", "BC", "B"])
        dies = (dice.choice(pairs), dice.randrange(8)) if len(pairs) > 1 else ()
        sweep(tmp_path, demands, pairs, decoded=flaky, dies=dies, stop_after=stop_after, seed=str(seed))
    found = mixes(tmp_path)
    assert len({tuple(mix.count(pair) / len(mix) for pair in "ABC") for mix in found.values()}) == 1, found
    for number, demand in enumerate(demands):
        assert len(found[f"c{number}"]) >= (6 if demand == ADAPTIVE else demand)


def test_setting_a_trial_aside_and_counting_it_again_leave_its_record_as_it_was(tmp_path):
    sweep(tmp_path, [6] * 2, "AB", decoded=lambda o: None if (o["cell"], o["repetition"]) == ("c1", 4) else 1000)
    (aside,) = [trial for trial in read_trials(tmp_path) if trial.cause == "set_aside"]
    assert read_trial(tmp_path / "trials" / aside.id).status == "ok"
    records = {file: file.read_bytes() for file in tmp_path.glob("trials/*/trial.json")}
    sweep(tmp_path, [6] * 2, "AB")
    assert records == {file: file.read_bytes() for file in records}
    assert not [trial for trial in read_trials(tmp_path) if trial.cause]


def test_a_trial_that_an_earlier_release_set_aside_stays_so_until_it_counts_again(tmp_path):
    sweep(tmp_path, [6] * 2, "AB", decoded=lambda o: None if (o["cell"], o["repetition"]) == ("c1", 4) else 1000)
    for trial in read_trials(tmp_path):
        record = {name: value for name, value in asdict(trial).items() if name not in ("cause", "in_force")}
        (tmp_path / "trials" / trial.id / "trial.json").write_text(json.dumps({"format": 1, **record}))
    (tmp_path / "sweep.json").write_text('{"format": 1}')
    assert mixes(tmp_path) == {"c0": "AAABBB", "c1": "AABB"}
    assert len(sweep(tmp_path, [6] * 2, "AB").orders) == 1
    assert set(mixes(tmp_path).values()) == {"AAABBB"}
