import pytest
from ansible_collections.suribench.lab.analysis.suribench.record import Thread, Trial
from ansible_collections.suribench.lab.plugins.plugin_utils.judge import faults, resources


def window(times, cpu_s, runtime=()):
    def process(pid, seconds):
        return {"pid": pid, "cpu_s": seconds, "rss_kib": 1024 * pid, "peak_kib": 1024 * pid, "threads": {}}

    return resources.Window(
        [
            {
                "t": t,
                "processes": [process(50, used)] if used is not None else [],
                "runtime": [process(pid, (t - times[0]) * share) for pid, share in runtime],
                "cores": [[0] * 8],
                "ticks_per_s": 100,
                "memory_kib": {"MemTotal": 4096, "MemAvailable": 1024},
                "paging": {},
                "monitor_cpu_s": 0,
            }
            for t, used in zip(times, cpu_s, strict=True)
        ]
    )


def test_a_guest_whose_clock_is_off_and_fast_lands_on_the_receivers_axis():
    host = window([5000, 5001, 5002], [None] * 3, runtime=[(400, 0.9), (20, 0)])
    guest = window([11.11, 12.21, 13.31], [0, 0.5, 1]).on_clock([0, 4990], [22, 5010])
    trial = Trial("x", {})
    resources.add_receiver(trial, host, guest, shared_kernel=True)
    assert trial.series["guest_memory_mib"].seconds == [0.1, 1.1, 2.1]
    assert trial.series["runtime_memory_mib"].seconds == [0, 1, 2]
    # QEMU holds the engine, which must not count twice.
    expected = {"cpu_percent": 50, "runtime_cpu_percent": 90, "setup_cpu_percent": 90, "setup_memory_mib": 420}
    assert trial.measures.items() >= expected.items()


@pytest.mark.parametrize(
    ("logged", "in_kernel"),
    [
        (["AFPacketenp65s0", "AFPacketenp65s0 (2)"], ["AFPacketenp65s0"] * 2),
        (["W#01-enp65s0f0np0", "W#02-enp65s0f0np0"], ["W#01-enp6..0np0", "W#02-enp6..0np0"]),
        (["RX#01-enp65s0f0np0", "RX#02-enp65s0f0np0"], ["RX#01-enp6..0np", "RX#02-enp6..0np"]),
        (["W#01-enp65s0f0np0", "W#01-enp66s0f0np0"], ["W#01-enp6..0np0"] * 2),
    ],
)
def test_each_thread_keeps_its_own_cpu_on_an_interface_with_a_long_name(logged, in_kernel):
    samples = window([0, 1], [0, 1])
    for sample, ticks in zip(samples.samples, ([0, 0], [90, 10]), strict=True):
        sample["processes"][0]["threads"] = {
            str(n): {"name": in_kernel[n], "ticks": ticks[n], "waited_s": 0} for n in range(2)
        }
    trial = Trial("x", {}, threads=[Thread(logged[0], 900), Thread(logged[1], 100)])
    resources.add_receiver(trial, samples, None, shared_kernel=True)
    assert trial.threads == [Thread(logged[0], 900, 90, busy_percent=90), Thread(logged[1], 100, 10, busy_percent=10)]


def test_a_containers_cost_is_the_engines_and_the_runtimes():
    trial = Trial("x", {})
    resources.add_receiver(trial, window([0, 2], [0, 1], runtime=[(70, 0.02)]), None, shared_kernel=True)
    assert (trial.measures["setup_cpu_percent"], trial.measures["setup_memory_mib"]) == (52, 120)


@pytest.mark.parametrize(
    ("trouble", "ending", "verdict"),
    [
        ("died", {"status": -9, "oom_kills": 1}, True),
        ("died", {"status": -9, "oom_kills": 0}, False),
        ("died", {"status": -11, "oom_kills": 1}, False),
        ("hung", {"status": -9, "oom_kills": 1}, False),
        ("died", {"status": -9, "oom_kills": 1, "expired": True}, False),
    ],
)
def test_only_the_kernels_own_kill_is_out_of_memory(trouble, ending, verdict):
    assert faults.ran_out_of_memory({"trouble": None}, {"drain_trouble": trouble}, ending) is verdict
