"""The controller's steps from a matrix to a design that the engine has accepted."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.template import trust_as_template

from ...analysis.suribench.text import aligned, counted
from ..plugin_utils.actions import ControllerAction, Result, plain, say
from ..plugin_utils.campaigns import campaign_named
from ..plugin_utils.controller import analysis_libraries, require_libraries, require_runtime_collection
from ..plugin_utils.design.design import Design, fit
from ..plugin_utils.design.hosts import Hosts
from ..plugin_utils.design.other_kernels import boots_to_survey
from ..plugin_utils.design.pair import check_inventory, choose_pairs, hosts_in_use
from ..plugin_utils.design.placement import SETUPS
from ..plugin_utils.design.plan import Site, make_plan
from ..plugin_utils.design.supplies import supplies
from ..plugin_utils.errors import InputError
from ..plugin_utils.matrix.file import find_matrix
from ..plugin_utils.results import claims, provenance
from ..plugin_utils.results.folder import check_usable
from ..plugin_utils.results.likeness import require_one_tuning
from ..plugin_utils.state import DESIGN, KEPT_LOGS, MATRIX, PLAN, PROVENANCE
from ..plugin_utils.suricata.vetting import lookups, vet

REJECTED_RULES_SHOWN = 5
WIDEST = 48


class ActionModule(ControllerAction):
    def read(self, campaign: str, matrix: str, results: str, receivers: list[str]) -> Result:
        """Read the matrix and choose the pairs, so that bad input is refused before any slow work."""
        require_libraries(analysis_libraries(), "suribench")
        kind, groups, hostvars = campaign_named(campaign), self.variables["groups"], self.variables["hostvars"]
        MATRIX.keep(found := kind.read(find_matrix(matrix)))
        check_inventory(groups, hostvars)
        pairs = choose_pairs(groups["receivers"], receivers, hostvars)
        # A pair that waits for the others holds one of Ansible's workers.
        if len(pairs) > self.variables["ansible_forks"]:
            raise InputError(f"{len(pairs)} pairs need as many of Ansible's workers. Add --forks {2 * len(pairs)}.")
        require_one_tuning({hostvars[name].get("receiver_tuning") or "none" for name in pairs}, found)
        for setup in sorted({cell.factors["setup"] for cell in found.cells}):
            require_runtime_collection(SETUPS[setup].runtime, setup)
        if results:
            check_usable(Path(results).expanduser().absolute())
        if all(cell.factors["rules"] != "suricata-update" for cell in found.cells):
            return {"pairs": pairs}
        require_libraries(["suricata-update"], "rules: suricata-update")
        own = hostvars[next(iter(pairs))]
        return {"pairs": pairs, "update_settings": {n: own[n] for n in own if n.startswith("suricata_update_")}}

    def plan(self, campaign: str, pairs: dict[str, list[str]], cache: Path, updated_rules: str) -> Result:
        """Prepare the traces and the rules, and give each host its part."""
        kind, hostvars = campaign_named(campaign), self.variables["hostvars"]
        own = hostvars[next(iter(pairs))]
        tuning, profiles, builds = (
            plain(own.get(n)) for n in ("receiver_tuning", "tuning_profiles", "suricata_builds")
        )
        PLAN.keep(
            plan := make_plan(MATRIX.kept(), Site(Path(cache), tuning or "none", profiles or {}, builds, updated_rules))
        )

        nics = max(plan.used("nics"))
        used = {pair: hosts_in_use(pair, hostvars, nics, only_one=kind.one_sender) for pair in pairs}
        why = (
            f"a {kind.name} takes one sender"
            if kind.one_sender
            else f"its cable leads to a test interface beyond nics: {nics}"
        )
        idle = [f"{name} stays idle: {why}." for pair in pairs for name in pairs[pair] if name not in used[pair]]
        headline = f"Plan for {plan.matrix.path.name}: {kind.size(plan, len(pairs))}."
        return {
            **say([headline, *(f"Note: {note}" for note in plan.notes() + idle)]),
            "hosts": [
                {"name": name, "side": "receiver" if name == pair else "sender", "pair": list(hosts), "nics": names}
                for pair, hosts in used.items()
                for name, names in hosts.items()
            ],
            "pairs": [list(hosts) for hosts in used.values()],
            "builds": plan.used("suricata"),
            "kernels": plan.used("kernel"),
            "needs_ebpf": plan.needs_ebpf,
            "run": claims.this_run("")["run"],
        }

    def muster(self, pairs: list[list[str]], claimed: dict[str, Any]) -> Result:
        """Find the pairs whose hosts have all answered. A pair's receiver comes first."""
        whole = [pair for pair in pairs if all("kept" in claimed.get(host, ()) for host in pair)]
        if not whole:
            raise InputError("No pair has all its hosts within reach. Check SSH, and run the same command again.")
        KEPT_LOGS.keep(kept := {host: claimed[host]["kept"] for pair in whole for host in pair})
        lines = [f"The pair of {pair[0]} does not answer, and is left out." for pair in pairs if pair not in whole]
        return {"hosts": list(kept), **say(lines, warn=True)}

    def survey(self, facts: dict[str, Any], allow_reboot: bool) -> Result:
        """List the boots under which this receiver's NICs must be looked at."""
        receiver = Hosts(self.host, [], {self.host: facts}, {}, {}, allow_reboot, False, [])
        boots = boots_to_survey(PLAN.kept().used("kernel"), receiver)
        lines = [f"{self.host} boots {boot.kernel} once, to see what its NICs can do there." for boot in boots]
        return {"boots": [{"kernel": boot.kernel, "arguments": list(boot.arguments)} for boot in boots], **say(lines)}

    def design(
        self,
        template: str,
        senders: list[str],
        facts: dict[str, Any],
        builds: dict[str, Any],
        tuning_profiles: dict[str, Any],
        allow_reboot: bool,
        shared_machine: bool,
        kernel_arguments: list[str],
        nics_by_kernel: dict[str, Any],
    ) -> Result:
        """Fit to this receiver's pair those cells of the plan that are not fitted yet."""
        source = trust_as_template(Path(template).read_text())

        def render(variables: dict[str, Any]) -> str:
            return plain(self._templar.copy_with_new_env(available_variables=variables).template(source))

        plan, slot = PLAN.kept(), DESIGN.of(self.host)
        hosts = Hosts(
            self.host,
            senders,
            facts,
            builds,
            tuning_profiles,
            allow_reboot,
            shared_machine,
            kernel_arguments,
            nics_by_kernel,
        )
        slot.keep(design := fit(plan, slot.kept() if slot.file.exists() else Design(plan, hosts), render))
        return {"configs": design.configs, "tests": design.tests, "lookups": lookups(design), **supplies(design)}

    def vet(self, tests: dict[str, Any], found: dict[str, Any]) -> Result:
        """Accept or refuse the design, by what Suricata said when it tested it."""
        design, reports = vet(DESIGN.of(self.host).kept(), tests, found)
        DESIGN.of(self.host).keep(design)
        slot = PROVENANCE.of(self.host)
        said = _remarks(slot.kept()) if slot.file.exists() else []
        slot.keep(described := provenance.describe(design, reports))
        return say([remark for remark in _remarks(described) if remark not in said])


def _remarks(described: dict[str, Any]) -> list[str]:
    """Lines on changed settings and rejected rules, cut short for the terminal. The report has them all."""
    remarks = []
    for label, base in described["base_configs"].items():
        rows = [["setting", "yours", "in the trial"], *base["changes"]]
        rows = [[text if len(text) <= WIDEST else f"{text[: WIDEST - 3]}..." for text in row] for row in rows]
        remarks.append([f"{label}: yours, and in the trial", *aligned(rows, range(3))])
    for label, rules in described["rules"].items():
        if rejected := rules["rejected"]:
            more = ["... sweep.json lists them all."] * (len(rejected) > REJECTED_RULES_SHOWN)
            heading = f"Suricata rejected {counted(len(rejected), 'rule')} of {label}, and runs without them:"
            remarks.append([heading, *rejected[:REJECTED_RULES_SHOWN], *more])
    return ["\n  ".join(remark) for remark in remarks]
