"""Which tunings and setups a receiver can run. Each refusal is a sweep's own, so this holds no rule about hardware."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ...module_utils.order import GuestOrder
from ..controller import require_runtime_collection
from ..design.boot import plan_boot, standing_boot
from ..design.hosts import Hosts, Json
from ..design.placement import SETUPS, place
from ..errors import InputError
from ..matrix.factors import complete
from ..tuning.plan import TuningPlan, plan_tuning
from ..tuning.profiles import Tuning, load_tuning, tuning_names

_USUAL_KEY_BYTES = 40


@dataclass(frozen=True)
class TuningVerdict:
    name: str
    # None if the tuning itself is faulty.
    tuning: Tuning | None
    # For a cell on the first test interface, as a matrix has it by default.
    refusal: str = ""
    # The refusal rests on what the NIC did not tell.
    is_unsure: bool = False
    plan: TuningPlan | None = None
    setups: list[str] = field(default_factory=list)
    reboots: bool = False
    # Whether the plan has CPUs to isolate, and the host will not boot so.
    forgoes_isolation: bool = False
    # The lowest value of the factor nics that is refused, and why.
    refusal_of_more: tuple[int, str] | None = None


@dataclass(frozen=True)
class SetupVerdict:
    name: str
    refusal: str = ""
    guest: GuestOrder | None = None


def receiver_alone(
    name: str, host: Json, profiles: Json, kernel_arguments: list[str], allow_reboot: bool, mtu: int
) -> Hosts:
    """As a sweep will find it, which sets the inventory's MTU first. No sender or build bears on these verdicts."""
    facts = {**host, "nics": [{**nic, "mtu": mtu or nic["mtu"]} for nic in host["nics"]]}
    return Hosts(name, [], {name: facts}, {}, profiles, allow_reboot, False, kernel_arguments)


def judge_tunings(hosts: Hosts) -> list[TuningVerdict]:
    """Judge at best and at worst, where the first NIC hides its RSS."""
    nic = hosts.nics(hosts.receiver, 1)[0]
    best = hosts
    if may_hide_rss(nic):
        table_size = nic["abilities"]["rss_table_size"] or nic["abilities"]["max_queues"]
        best = _with_abilities(hosts, rss_table_size=table_size, rss_key_bytes=_USUAL_KEY_BYTES)
    verdicts = []
    for name in tuning_names(hosts.tuning_profiles):
        verdict = _judge_tuning(name, hosts)
        if verdict.refusal:
            at_best = _judge_tuning(name, best)
            verdict = at_best if at_best.refusal else replace(verdict, is_unsure=True)
        verdicts.append(verdict)
    return verdicts


def may_hide_rss(nic: Json) -> bool:
    """Some drivers, such as bnxt, show their table or their key only once provisioning has brought the link up."""
    abilities, settings = nic["abilities"], nic["settings"]
    has_queues = abilities["irqs"] and abilities["max_queues"] > 1
    is_blank = not abilities["rss_table_size"] or ("rss_key" in settings and not abilities["rss_key_bytes"])
    return has_queues and is_blank and not settings["up"]


def judge_setups(hosts: Hosts) -> list[SetupVerdict]:
    host = _with_nics(hosts, 1)
    untuned = plan_tuning("none", {}, host)
    return [_judge_setup(setup, "none", untuned, host) for setup in SETUPS]


def _judge_tuning(name: str, hosts: Hosts) -> TuningVerdict:
    tuning, host = None, _with_nics(hosts, 1)
    try:
        tuning = load_tuning(name, hosts.tuning_profiles)
        plan = plan_tuning(name, {}, host, hosts.tuning_profiles)
        boot = plan_boot(complete({"tuning": name}), plan, hosts)
    except InputError as error:
        return TuningVerdict(name, tuning, str(error))
    return TuningVerdict(
        name,
        tuning,
        plan=plan,
        setups=[setup for setup in SETUPS if not _judge_setup(setup, name, plan, host).refusal],
        reboots=boot != standing_boot(hosts),
        forgoes_isolation=bool(plan.isolation) and not any(word.startswith("isolcpus=") for word in boot.arguments),
        refusal_of_more=_refusal_of_more(name, hosts),
    )


def _with_abilities(hosts: Hosts, **abilities: int) -> Hosts:
    host = hosts.facts[hosts.receiver]
    first, *others = host["nics"]
    nics = [{**first, "abilities": first["abilities"] | abilities}, *others]
    return replace(hosts, facts={hosts.receiver: {**host, "nics": nics}})


def _refusal_of_more(name: str, hosts: Hosts) -> tuple[int, str] | None:
    for count in range(2, len(hosts.facts[hosts.receiver]["nics"]) + 1):
        try:
            plan = plan_tuning(name, {}, _with_nics(hosts, count), hosts.tuning_profiles)
            plan_boot(complete({"tuning": name}), plan, hosts)
        except InputError as error:
            return count, str(error)
    return None


def _judge_setup(setup: str, tuning: str, plan: TuningPlan, host: Json) -> SetupVerdict:
    try:
        placement = place(complete({"setup": setup, "tuning": tuning}), host, plan, image="")[1]
        require_runtime_collection(placement["runtime"], setup)
    except InputError as error:
        return SetupVerdict(setup, str(error))
    return SetupVerdict(setup, guest=placement["guest"])


def _with_nics(hosts: Hosts, count: int) -> Json:
    return {**hosts.facts[hosts.receiver], "nics": hosts.nics(hosts.receiver, count)}
