"""The engine as a process of the receiver. The other setups change what differs from this."""

from __future__ import annotations

import os
import shutil
from typing import Any, Callable, Mapping, TypeVar

from ..disk import shortage
from ..errors import HostError
from ..host_tuning import apply_host
from ..identity import read_mitigations
from ..order import Order
from ..settings import system
from ..suricata import process as suricata
from ..suricata import readback
from ..trial import claim, macvtap
from ..trial import engine as engine_control
from ..trial.engine import Record
from ..trial.folders import STATE, TrialFolder
from ..trial.launcher import Launcher
from ..trial.link import await_link, carrier_changes
from ..trial.processes import end_registered, exclusive, registered
from ..trial.pulse import start_pulse
from ..trial.reset import leave_setup, reset

T = TypeVar("T")

# With less free disk the sweep stops, instead of using up every attempt on trials without logs.
LEAST_FREE_BYTES = 16 << 20
STALLS = "receiver-stalls.jsonl"


class Bare:
    launcher = Launcher()
    # The registered process that is the engine, or holds it.
    ENGINE_PROCESS = "engine"

    def __init__(self, order: Order) -> None:
        self.order, self.engine, self.timeouts = order, order["engine"], order["timeouts"]
        self.folder = TrialFolder("receiver")

    def prepare(self, deadline_s: float) -> dict[str, Any]:
        """Reset the receiver, do what must come before the runtime's own tasks, and return what those need."""
        engine = self.engine
        claim.renew()
        reset("receiver", engine["interfaces"])
        if short := shortage(STATE, LEAST_FREE_BYTES, spare=0):
            raise HostError(f"A trial's logs {short}. Make room, and run the same command again.")
        if os.uname().release != engine["kernel"]:
            raise HostError(f"The kernel has changed from {engine['kernel']} to {os.uname().release} during the sweep.")
        applied = apply_host(engine["host"])
        self.folder.create(self.order["ticket"])
        self.folder.write("applied", applied)
        (self.folder.logs / "suricata.yaml").write_bytes(suricata.config_file(engine).read_bytes())
        macvtap.create(engine["interfaces"], engine["macvtaps"])
        return {}

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run a function of module_utils on the kernel that runs the engine."""
        return function(*arguments)

    def run(self, command: list[str]) -> str:
        """Run a program in the engine's place, and return what it printed."""
        return system.run(*self.launcher.wrap(self.engine, command))

    def start(self) -> bool:
        """Start the engine, and return whether traffic may be sent."""
        record = self.start_engine()
        for process in registered("receiver", self.ENGINE_PROCESS):
            start_pulse("receiver", self.folder.logs / STALLS, process.pid)
        # A guest has waited for its own links only.
        for name in self.engine["interfaces"]:
            await_link(name)
        record = self.with_own_counters(record)
        record["mismatches"] += readback.boot_mismatches(self.engine)
        record["ran"] = {
            **record.get("ran", {}),
            "kernel": os.uname().release,
            "kernel_args": system.read(system.path("/proc/cmdline")),
            "mitigations": read_mitigations(),
        }
        self.folder.write("engine-start", {**record, **self.links()})
        return not record["trouble"] and not record["mismatches"]

    def stop(self) -> None:
        """Leave nothing running, and all logs in the trial's folder."""
        with exclusive("stop"):
            if not self.folder.is_finished():
                self._stop()
                self.folder.finish()

    def _stop(self) -> None:
        if not self.folder.has("engine-start") or not registered("receiver"):
            raise HostError(
                "The receiver was restarted or reset during the trial. Run the same command again to resume."
            )
        # Before the engine stops, which may itself drop a link.
        links = self.links()
        record = self.with_own_counters(self.stop_engine(self.folder.read("engine-start")))
        self.folder.write("engine-stop", {**record, **links})
        end_registered("receiver")
        leave_setup()
        self.collect_logs()

    def begin_probe(self, folder: TrialFolder) -> Record:
        """Called once the engine's kernel is ready for a probe. Return what to add to the probe's start record."""
        return {}

    def end_probe(self, folder: TrialFolder, logs: Mapping[str, str]) -> Record:
        """Put the `logs` of the engine's own kernel, and ours, in the folder. Return what to add to its last record."""
        for name, content in logs.items():
            (folder.logs / name).write_text(content, encoding="utf-8")
        shutil.copy(self.folder.logs / STALLS, folder.logs)
        return {}

    def links(self) -> Record:
        return {"carrier_changes": carrier_changes(self.engine["interfaces"])}

    def inner_order(self) -> Order:
        """The order as a function given to `call` is to see it."""
        return self.order

    def with_own_counters(self, record: Record) -> Record:
        """Add the counters of the devices that lie between the cable and the engine's own interfaces."""
        return {**record, "counters": {**record.get("counters", {}), **macvtap.read_counters(self.engine["macvtaps"])}}

    def start_engine(self) -> Record:
        return engine_control.start(self.order, self.launcher)

    def stop_engine(self, start: Record) -> Record:
        return engine_control.stop(self.order, start)

    def collect_logs(self) -> None:
        """Bring into the trial's folder what was written elsewhere."""
