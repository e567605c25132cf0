"""The profile sections in Chromium."""

# pylint: disable=unused-import
from analysis.test_profiles import HOSTILE, sweep  # noqa: F401 (a fixture)
from analysis.test_report_in_browser import browser, show, texts, visible  # noqa: F401 (fixtures)


def test_the_flame_graph_is_drawn_with_names_as_text(browser, show, sweep):  # noqa: F811
    assert {"flame", "thread-time"} <= set(show(sweep))
    boxes = texts(browser, "[data-figure=flame] .slicetext")
    assert {"all threads", "TmThreadsSlotVarRun", "[unnamed in libhs.so.5]", HOSTILE} <= set(boxes)
    assert HOSTILE in texts(browser, "#cpu-profiles td")
