"""The CPU plan, on machines of any shape."""

from itertools import combinations, product

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.cpu_lists import format_cpu_list, parse_cpu_list
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.tuning.plan import plan_tuning
from hypothesis import assume, given
from hypothesis import strategies as st
from seeded import seeded

PROFILES = st.sampled_from(["septun1", "septun2", "cpumap"])


@st.composite
def shapes(draw, fewest_cores=1):
    """A host's CPUs, some of them offline, and the node that the firmware names for each NIC."""
    nodes, threads = draw(st.sampled_from([1, 2, 4])), draw(st.sampled_from([1, 2, 4]))
    cores = nodes * draw(st.integers(fewest_cores, 20))
    adjacent, interleaved = draw(st.booleans()), draw(st.booleans())
    per_package = draw(st.sampled_from([1, 2, 4]))
    offline = draw(st.sets(st.integers(1, cores * threads), max_size=2))
    cpus = []
    for core in range(cores):
        numbers = [core * threads + thread if adjacent else thread * cores + core for thread in range(threads)]
        siblings = [number for number in numbers if number not in offline]
        node = core % nodes if interleaved else core * nodes // cores
        cpus += [
            {"id": number, "node": node, "package": node // per_package, "siblings": siblings} for number in siblings
        ]
    homes = draw(st.lists(st.sampled_from([*range(nodes), None]), min_size=1, max_size=3))
    return sorted(cpus, key=lambda cpu: cpu["id"]), homes, draw(st.sampled_from(["GenuineIntel", "AuthenticAMD"]))


@pytest.fixture
def plan(machine):
    facts = machine("E5-2680", "i40e").describe()

    def plan(shape, profile, **overrides):
        cpus, homes, vendor = shape
        nics = [{**facts["nics"][0], "name": f"eth{number}", "node": node} for number, node in enumerate(homes)]
        try:
            return plan_tuning(profile, overrides, {**facts, "cpus": cpus, "nics": nics, "vendor": vendor})
        except InputError:
            # Only what a cell insists on can be impossible, and CPUs beyond the reach of the XDP filter.
            assert any(overrides.values()) or (profile == "cpumap" and cpus[-1]["id"] >= 256)
            assume(False)

    return plan


@seeded(150)
@given(shapes(), PROFILES, st.none() | st.integers(1, 9), st.sampled_from([None, "cluster_flow", "cluster_cpu"]))
def test_each_thread_and_queue_gets_one_cpu_that_the_host_has(plan, shape, profile, threads, cluster_type):
    tuned = plan(shape, profile, capture_threads=threads, cluster_type=cluster_type)
    engine, online = tuned.engine, {cpu["id"] for cpu in shape[0]}
    assert threads in (None, tuned.factors["capture_threads"])
    assert engine.management and engine.autofp_workers and {*engine.management, *engine.autofp_workers} <= online
    for nic in tuned.host["nics"]:
        workers, irqs = engine.workers[nic["name"]], nic["irq_cpus"]
        assert (len(workers), len(irqs)) == (tuned.factors["capture_threads"], tuned.factors["rss_queues"])
        assert {*workers, *irqs} <= online
        if tuned.factors["cluster_type"] == "cluster_cpu":
            # The kernel gives a packet to the socket with its CPU's number, modulo the sockets.
            feeding = engine.cpu_redirect.get(nic["name"], irqs)
            assert {cpu % len(workers) for cpu in feeding} == set(range(len(workers)))

    everyone = [cpu for workers in engine.workers.values() for cpu in workers]
    notes = " ".join(tuned.not_applied)
    assert (len(set(everyone)) < len(everyone)) == ("workers share" in notes)
    assert bool(set(everyone) & set(engine.management)) == ("housekeeping core" in notes)
    if tuned.isolation:
        isolated, __, __, others = (parse_cpu_list(argument.partition("=")[2]) for argument in tuned.isolation)
        assert sorted(isolated + others) == sorted(online)
        assert 0 in others and set(engine.management) <= set(others)
        assert set(everyone) - set(engine.management) <= set(isolated)


@seeded(100)
@given(shapes(fewest_cores=13), PROFILES)
def test_on_a_large_host_no_core_has_two_jobs_and_irqs_are_beside_their_nic(plan, shape, profile):
    tuned = plan(shape, profile)
    cpus, homes, vendor = shape
    node_of = {cpu["id"]: cpu["node"] for cpu in cpus}

    def cores(numbers):
        return {cpu["siblings"][0] for cpu in cpus if cpu["id"] in numbers}

    of_nics = [cores(tuned.engine.workers[nic["name"]] + nic["irq_cpus"]) for nic in tuned.host["nics"]]
    assert not any(one & other for one, other in combinations([cores(tuned.engine.management), *of_nics], 2))
    for nic, home in zip(tuned.host["nics"], homes, strict=True):
        workers = tuned.engine.workers[nic["name"]]
        assert len(set(workers)) == len(workers)
        local = nic["irq_cpus"] + (workers if vendor == "GenuineIntel" else [])
        assert {node_of[cpu] for cpu in local} == {home or 0}
        assert len({cpu["package"] for cpu in cpus if cpu["id"] in workers + nic["irq_cpus"]}) == 1
        if profile == "septun1":
            assert not cores(nic["irq_cpus"]) & cores(workers)


@seeded(20)
@given(shapes())
def test_threads_and_queues_vary_without_a_reboot(plan, shape):
    cells = [
        {"capture_threads": t, "rss_queues": q, "cluster_type": "cluster_flow"} for t, q in product((1, 5), (1, 4))
    ]
    assert len({tuple(plan(shape, "septun2", **cell).kernel_args) for cell in cells}) == 1


@seeded(50)
@given(st.sets(st.integers(0, 40)))
def test_a_list_of_cpus_survives_the_kernels_notation(cpus):
    assert parse_cpu_list(format_cpu_list(cpus)) == sorted(cpus)
