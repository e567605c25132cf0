# GNU General Public License v3.0 or later; see LICENSE.
"""Mitogen's free strategy, under a name that needs no entry in ansible.cfg."""

from __future__ import annotations

DOCUMENTATION = """
name: mitogen
short_description: The strategy free, with one lasting Python on each host
description: The trials of a sweep run under it where C(sweep_mitogen) is true. It needs the Python package mitogen.
author: The suribench maintainers (!UNKNOWN)
"""

from importlib import import_module


def __getattr__(name: str) -> type:
    """On first use, since a plugin must import without its library."""
    if name != "StrategyModule":
        raise AttributeError(name)
    return import_module("ansible_mitogen.plugins.strategy.mitogen_free").StrategyModule
