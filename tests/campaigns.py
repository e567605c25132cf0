"""Driving a campaign without Ansible or hosts."""

from pathlib import Path

from ansible_collections.suribench.lab.analysis.suribench.store import read_trials, write_trial
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.base import Pair
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.progress import cell_labels
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.run import Run


def begin(kind, design, pairs, folder, began):
    """As after `open`, with three attempts and no patience with a busy machine."""
    campaign = kind(list(pairs), 3, 0)
    campaign.folder, campaign.began, campaign.labels = folder, began, cell_labels(list(design.cells.values()))
    folder.mkdir(exist_ok=True)
    if not (folder / "sweep.json").exists():
        (folder / "sweep.json").write_text('{"format": 1}')
    campaign.begin(design, read_trials(folder))
    return Run(campaign)


def take_turn(run, design, alive, sender_cpus=()):
    pair = Pair(design, list(alive), list(sender_cpus))
    turn = run.campaign.next(pair)
    return turn, run.orders(turn.requests, pair, {}, {})


def commit(run, order, trial):
    Path(order["folder"]).rename(folder := Path(order["folder"]).with_name(order["id"]))
    write_trial(trial, folder)
    return run.campaign.note(trial)
