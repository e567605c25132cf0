"""Real trials, which tests/record_trial.py has packed."""

import tarfile
from pathlib import Path

from ansible_collections.suribench.lab.plugins.plugin_utils.judge.judge import judge as judge_order
from ansible_collections.suribench.lab.plugins.plugin_utils.results.pending import read_order

RECORDED = Path(__file__).with_name("recorded")


def unpack(name, folder):
    with tarfile.open(RECORDED / f"{name}.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def judge(folder):
    return judge_order(read_order(folder), folder)
