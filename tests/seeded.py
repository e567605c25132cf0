"""Property tests that try the same examples in every run, and keep nothing between runs."""

import os

from hypothesis import HealthCheck, settings

# `MORE_EXAMPLES=50 pytest -k properties` searches fifty times as far.
SCALE = int(os.environ.get("MORE_EXAMPLES", "1"))


def seeded(examples):
    unchecked = [HealthCheck.too_slow, HealthCheck.function_scoped_fixture]
    return settings(
        max_examples=examples * SCALE, derandomize=True, database=None, deadline=None, suppress_health_check=unchecked
    )
