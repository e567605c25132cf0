"""The names of the engine's threads, which need not differ, and which the kernel may know in a shorter form."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import count

LONGEST_IN_KERNEL = 15


def distinct_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else "NAME (2)", "NAME (3)" and so on."""
    return next(found for n in count(1) if (found := name if n == 1 else f"{name} ({n})") not in taken)


def is_known_as(logged: str, in_kernel: str) -> bool:
    """For the kernel, Suricata puts two dots in place of the middle of a long interface's name, and then cuts."""
    name = re.sub(r" \(\d+\)$", "", logged)
    start, dots, end = in_kernel.partition("..")
    return name[:LONGEST_IN_KERNEL] == in_kernel or bool(dots and name.startswith(start) and end in name[len(start) :])
