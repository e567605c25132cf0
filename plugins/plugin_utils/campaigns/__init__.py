"""What a run is for. Each file or folder here whose name `sweep_campaign` gives has a `CAMPAIGN`."""

from __future__ import annotations

from importlib import import_module

from .base import Campaign


def campaign_named(name: str) -> type[Campaign]:
    return import_module(f".{name}", __name__).CAMPAIGN
