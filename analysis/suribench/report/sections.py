"""The sections that only some experiments have. To add one, write its function in a file of its own, and list it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from ..experiment import Experiment
from .detections import detection_section
from .generators import generator_section
from .pairs import pair_section
from .profiles import cpu_profile_section, syscall_section
from .search import search_section
from .section import Section
from .sensor import sensor_section
from .setups import setup_section
from .software import software_section
from .speedup import speedup_section

SECTIONS: tuple[Callable[[Experiment], Section], ...] = (
    sensor_section,
    detection_section,
    setup_section,
    speedup_section,
    generator_section,
    cpu_profile_section,
    syscall_section,
    pair_section,
    software_section,
)


# Cached, since both the report and the terminal need the sections.
@lru_cache(maxsize=1)
def sections(experiment: Experiment) -> list[Section]:
    # The sections that a search leaves out compare cells at one rate.
    chosen = (search_section, sensor_section, detection_section, software_section) if experiment.is_search else SECTIONS
    made = [make(experiment) for make in chosen]
    return [section for section in made if section.tables or section.figures]
