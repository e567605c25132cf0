"""The report in Chromium."""

import json
import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from analysis.samples import trial, write_full_sweep, write_sweep
from analysis.test_views import everything
from ansible_collections.suribench.lab.analysis.suribench import summarize
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FIGURES = ["ranking", "ledger", "load", "packets", "resources", "threads", "alerts"]
HOSTILE = ["</script><script>document.title='run'</script>", "<b>x</b> &amp; <img src=x>", "=1+1"]
# Ubuntu's Chromium is a snap. Only its own driver can start it, and it has a /tmp of its own.
SNAP_DRIVER = shutil.which("chromium.chromedriver") or shutil.which("/snap/bin/chromium.chromedriver")


@pytest.fixture(scope="module")
def browser():
    chromium, driver = ("", SNAP_DRIVER) if SNAP_DRIVER else (shutil.which("chromium"), shutil.which("chromedriver"))
    if chromium is None or driver is None:
        pytest.skip("needs the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # The sandbox does not start for root. With no name resolving, not even the browser's own updates go out.
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(argument)
    options.add_argument("--window-size=1280,900")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        session.get("about:blank")
        yield session


@pytest.fixture
def visible(tmp_path):
    """A folder that the browser can read and write."""
    parent = Path.home() / "snap/chromium/common" if SNAP_DRIVER else tmp_path
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


@pytest.fixture
def show(browser, visible):
    """Open a folder's report; afterwards, check that it logged nothing and requested only itself."""
    page = (visible / "out/report.html").as_uri()

    def show(folder):
        summarize(folder, visible / "out")
        browser.get(page)
        drawn = "return [...document.querySelectorAll('.plot')].every(plot => plot.querySelector('.trace'))"
        WebDriverWait(browser, 60).until(lambda __: browser.execute_script(drawn))
        return [figure.get_attribute("data-figure") for figure in browser.find_elements(By.TAG_NAME, "figure")]

    browser.get_log("performance")
    yield show
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in urls if not url.startswith(("data:", "blob:", "chrome:"))} == {page}


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def test_every_figure_is_drawn_and_saves_as_svg(browser, show, visible, tmp_path):
    assert show(write_full_sweep(tmp_path / "sweep", {"threads": [1, 2], "pps": [20_000, 80_000]})) == FIGURES
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(visible)})
    browser.find_element(By.CSS_SELECTOR, "#load button").click()
    WebDriverWait(browser, 60).until(lambda __: (visible / "load.svg").exists() and (visible / "load.svg").read_text())
    assert {"Loss (%)", "threads=2"} <= set(ElementTree.parse(visible / "load.svg").getroot().itertext())


def test_200_cells_are_shown_a_few_at_a_time(browser, show, tmp_path):
    axes = {"threads": [1, 2, 4, 8, 16], "ring": list(range(10)), "pps": [20_000, 50_000, 100_000, 400_000]}
    assert show(write_full_sweep(tmp_path / "sweep", axes)) == FIGURES
    assert len(texts(browser, "#packets .legendtext")) == 8
    assert texts(browser, "#load .legendtext") == [f"threads={threads}, ring=0" for threads in axes["threads"]]
    choice, seen = Select(browser.find_element(By.CSS_SELECTOR, "#ledger select")), set()
    for index in range(len(choice.options)):
        choice.select_by_index(index)
        rows = texts(browser, "#ledger .ytick")
        assert len(rows) <= 30
        seen.update(rows)
    assert len(seen) == 200
    visible = "#ranking tbody:not([hidden]) td.name"
    assert len(texts(browser, visible)) == 20
    browser.find_element(By.CSS_SELECTOR, "button.unfold").click()
    assert len(texts(browser, visible)) == 65


def test_factor_values_stay_text(browser, show, tmp_path):
    axes = {"threads": [2], "pps": [1000, 2000], "<i>": HOSTILE}
    show(write_full_sweep(tmp_path / "sweep", axes, {"notes": HOSTILE, HOSTILE[0]: {HOSTILE[1]: HOSTILE[0]}}))
    assert browser.title == "sample · suribench"
    assert texts(browser, "img, i") == []
    assert set(texts(browser, "#load .legendtext")) == {f"<i>={value}" for value in HOSTILE}
    assert texts(browser, "#notices li") == HOSTILE
    assert all(any(value in name for name in texts(browser, "#ranking td.name")) for value in HOSTILE)


def test_a_sweep_of_failures_shows_their_reasons(browser, show, tmp_path):
    assert show(write_sweep(tmp_path / "sweep", [({}, [trial(status="failed", details={"reason": "It hung."})])])) == []
    assert "It hung." in texts(browser, "#left-out td")


@pytest.mark.parametrize("name", ["study-2016", "suricata-outputs"])
def test_reports_of_real_logs(request, shared_data, name):
    # Without the data this skips, before `show` begins to expect a page.
    logs = shared_data(name)
    assert {"ranking", "ledger", "packets", "alerts"} <= set(request.getfixturevalue("show")(logs))


def test_sections_on_setups_threads_generators_and_what_ran(browser, show, tmp_path):
    assert {"guest-memory", "scaling", "cable"} <= set(show(write_sweep(tmp_path / "sweep", everything())))
    assert texts(browser, "#setups .legendtext") == ["Guest, as it sees itself", "QEMU and libvirt", "Whole receiver"]
    assert {"out of memory in 2 of 6", "47.4%"} <= set(texts(browser, "#setups td"))
    assert texts(browser, "#speedup .legendtext") == ["flows=distinct", "flows=shared"]
    assert len(texts(browser, "#generators .legendtext")) == 2
    assert {"differs in config", "the same", "Mitigation: PTI", "<i>mds"} <= set(texts(browser, "#software td"))
