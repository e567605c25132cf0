"""Options that the modules of a trial share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  limits:
    description: >-
      Seconds: the deadlines C(start_s), C(drain_s) and C(stop_s); C(stall_s), after which an engine that uses no CPU
      counts as hung; and C(sample_s), the monitor's interval.
    type: dict
    required: true
"""

    FETCH = """
options:
  dest:
    description: The folder on the controller that receives the logs.
    type: path
  shared_kernel:
    description: >-
      Whether the hosts are containers of one machine. The controller, which may be that machine, then notes in O(dest)
      which other processes use its CPUs during the task.
    type: bool
    default: false
"""
