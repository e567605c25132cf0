"""Packets are conserved: whatever befalls them on a modelled path, the ledger finds it from the counters alone."""

import pytest
from ansible_collections.suribench.lab.analysis.suribench.ledger import TERMS, close_ledger
from ansible_collections.suribench.lab.analysis.suribench.record import Trial
from ansible_collections.suribench.lab.plugins.plugin_utils.judge.upstream import add_upstream
from hypothesis import given
from hypothesis import strategies as st
from seeded import seeded

COUNTS = st.just(0) | st.integers(0, 9) | st.integers(0, 10**12)
# The counters that one packet raises, by its fate.
RAISES = {
    "decoded": ["rx0/rx_packets"],
    "dropped": ["rx0/rx_packets"],
    "bypassed": ["rx0/rx_packets"],
    "missed by the NIC": ["rx0/rx_missed_errors"],
    "lost in the backlog": ["rx0/rx_packets", "rx0/rx_dropped", "softnet/dropped"],
    "lost on the cable": [],
    "foreign": ["rx0/rx_packets"],
    "foreign and discarded": ["rx0/rx_packets", "rx0/rx_dropped"],
    "lost on another interface": ["softnet/dropped"],
}
UPSTREAM = ["missed by the NIC", "lost in the backlog"]
OURS = ["decoded", "dropped", "bypassed", *UPSTREAM, "lost on the cable"]


def fates(*names):
    return st.fixed_dictionaries({name: COUNTS if name in names else st.just(0) for name in RAISES})


def ledger(fate, earlier):
    before = {counter: earlier for counters in RAISES.values() for counter in counters}
    after = {name: earlier + sum(fate[f] for f, counters in RAISES.items() if name in counters) for name in before}
    seen = {name: fate[name] for name in ("decoded", "dropped", "bypassed")}
    trial = Trial("t", {}, measures={"sent": sum(fate[name] for name in OURS), **seen})
    add_upstream(trial, before, after)
    close_ledger(trial.measures)
    return trial


@seeded(150)
@given(fates(*RAISES), COUNTS)
def test_foreign_frames_neither_hide_loss_nor_make_any(fate, earlier):
    trial = ledger(fate, earlier)
    found = trial.measures
    lost = found["sent"] - fate["decoded"] - fate["bypassed"]
    assert found["sent"] == sum(found[name] for name in (*TERMS[1:], "unaccounted"))
    assert found["loss_percent"] == (pytest.approx(100 * lost / found["sent"], abs=0) if found["sent"] else None)
    assert 0 <= found["unaccounted"] <= fate["lost on the cable"]
    assert sum(trial.upstream_losses.values()) == found["lost_upstream"]


@seeded(100)
@given(fates(*OURS), COUNTS)
def test_on_a_quiet_cable_each_loss_has_its_name(fate, earlier):
    trial = ledger(fate, earlier)
    named = {"rx0/rx_missed_errors": fate["missed by the NIC"], "softnet/dropped": fate["lost in the backlog"]}
    assert trial.upstream_losses == {name: count for name, count in named.items() if count}
    assert (trial.measures["unaccounted"], trial.measures["foreign"]) == (fate["lost on the cable"], 0)


@seeded(100)
@given(fates(*RAISES.keys() - {"lost on the cable"}), COUNTS)
def test_on_a_sound_cable_foreign_frames_are_counted_exactly(fate, earlier):
    found = ledger(fate, earlier).measures
    assert found["foreign"] == fate["foreign"] + fate["foreign and discarded"]
    assert found["lost_upstream"] == sum(fate[name] for name in UPSTREAM)


@seeded(100)
@given(st.fixed_dictionaries(dict.fromkeys(TERMS, st.none() | COUNTS)))
def test_terms_that_are_unknown_or_disagree_never_give_an_impossible_loss(terms):
    close_ledger(terms)
    if not terms["sent"] or terms["decoded"] is None:
        assert terms["loss_percent"] is None
    else:
        assert 0 <= terms["loss_percent"] <= 100
        assert terms["loss_percent"] > 0 or not (terms["dropped"] or terms["lost_upstream"])
