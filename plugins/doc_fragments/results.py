"""Options that choose a results folder."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  results: {description: "The folder, if the user named one.", type: str}
  root: {description: "Where a new folder goes otherwise.", type: str, required: true}
  take_over: {description: "Whether to displace a run on another controller.", type: bool, default: false}
"""
