"""Records of an earlier release, beside those that a resumed run adds."""

import json

import pytest
from suribench import load
from suribench.record import Trial
from suribench.store import read_trials, write_trial


def store(results, repetition, earlier, **fields):
    (folder := results / "trials" / f"c-r{repetition}").mkdir(parents=True)
    (results / "sweep.json").write_text('{"format": 1}')
    write_trial(Trial(folder.name, cell="c", repetition=repetition, status="invalid", **fields), folder)
    if earlier:
        record = json.loads((folder / "trial.json").read_text())
        del record["cause"], record["in_force"]
        (folder / "trial.json").write_text(json.dumps(record))


@pytest.mark.parametrize(("earlier", "later"), [(1, 2), (2, 1)])
def test_both_are_labelled_with_the_ring_that_was_in_force(tmp_path, earlier, later):
    store(tmp_path, earlier, True, factors={"nic_ring": 1024})
    store(tmp_path, later, False, factors={"nic_ring": 1000}, in_force={"nic_ring": 1024})
    assert list(load(tmp_path).trials["nic_ring"]) == [1024, 1024]


def test_only_an_earlier_record_takes_its_cause_from_its_words(tmp_path):
    for repetition, earlier in ((1, True), (2, False)):
        store(tmp_path, repetition, earlier, factors={}, reason="The sender missed the rate: 5 packets/s.")
    assert [trial.cause for trial in read_trials(tmp_path)] == ["sender_rate", None]
