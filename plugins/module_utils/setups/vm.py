"""The engine in a libvirt guest, which runs the same code as a bare receiver does."""

from __future__ import annotations

import os
import time
from typing import Any, Callable, Mapping, TypeVar

from ..errors import GuestLost, HostError
from ..order import EngineOrder, GuestOrder, Order
from ..settings import system
from ..suricata import process as suricata
from ..suricata import readback
from ..trial import daemon
from ..trial.engine import Record, opening_record
from ..trial.folders import TRACES, TrialFolder
from ..trial.limits import oom_kills
from ..trial.monitor import Monitor
from ..trial.nic_counters import await_counters, read_counters
from ..trial.observer import RELEASE, Observer, close_all, listen_on
from ..trial.processes import Process, detach, register, registered
from ..trial.watcher import await_drained
from ..waiting import wait_until
from . import domain
from .bare import Bare
from .guest import Guest
from .guest_engine import start_in_guest, stop_in_guest

T = TypeVar("T")

GUEST_COUNTERS = "guest/"
# For each answer from the guest; the steps in it have shorter deadlines of their own.
PATIENCE_S = 7200


class HostObserver(Observer):
    """Monitors the receiver and QEMU, while the guest's own watcher monitors the engine."""

    def __init__(self, monitor: Monitor, order: Order, qemu: Process) -> None:
        super().__init__(monitor, order)
        self.qemu, self.pids, self.interfaces = qemu, [qemu.pid], order["engine"]["interfaces"]
        monitor.runtime = sorted({*daemon.pids(), *domain.vhost_pids()})

    def is_alive(self) -> bool:
        return self.qemu.is_alive()

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def run(self, spell: str, armed: Callable[[], None]) -> None:
        guest = Guest(self.qemu, self.timeouts["start_s"])
        guest.ask(await_drained, spell)
        listeners = listen_on(self.interfaces)
        armed()
        if self.await_first_packet(listeners) if listeners else self.await_release():
            began = self.mark_traffic()
            close_all(listeners)
            if listeners:
                self.monitor_traffic(began)
            while self.is_running() and not guest.connection.poll(self.monitor.seconds_to_next()):
                self.monitor.sample_if_due(self.pids)
            self.monitor.sample(self.pids, "drained")


class Vm(Bare):
    ENGINE_PROCESS = "qemu"

    def __init__(self, order: Order, guest: GuestOrder) -> None:
        super().__init__(order)
        self.guest = guest

    def prepare(self, deadline_s: float) -> dict[str, Any]:
        super().prepare(deadline_s)
        traffic = self.order["traffic"]
        files = [
            suricata.config_file(self.engine),
            *(file for f in suricata.input_folders(self.engine) for file in f.rglob("*")),
        ]
        files += [TRACES / traffic["file"]["name"]] if "file" in traffic else []
        return domain.prepare(self.engine, self.guest, [file for file in files if file.is_file()], deadline_s)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        return self._connect().call(function, *arguments)

    def run(self, command: list[str]) -> str:
        return self.call(system.run, *command)

    def start_engine(self) -> Record:
        qemu = Process.of(domain.qemu_pid())
        register("receiver", "qemu", qemu.pid)
        for pid in domain.vhost_pids():
            os.sched_setaffinity(pid, self.guest["cpus"])
        kills_before, record = oom_kills(), opening_record()
        try:
            guest = self._connect(2 * self.timeouts["start_s"])
            record = guest.call(start_in_guest, self.inner_order())
            record["ran"]["accelerator"] = self.guest["accelerator"]
            record["clock"] = guest.read_clock()
        except GuestLost as lost:
            if oom_kills() > kills_before:
                accelerator = {"accelerator": self.guest["accelerator"]}
                return {**record, "trouble": str(lost), "ran": accelerator, "oom_kills": kills_before}
            said = " ".join(domain.CONSOLE.read_text(errors="replace").split())[-600:]
            # pylint: disable-next=bad-exception-cause
            raise HostError(
                f"The guest {lost} before Suricata was ready. Its console said: {said or 'nothing'}"
            ) from lost

        record["mismatches"] += domain.mismatches(self.guest) + readback.host_mismatches(self.engine)
        self._observe("trial", self.folder)
        return {**record, "oom_kills": oom_kills()}

    def _observe(self, spell: str, folder: TrialFolder) -> None:
        timeouts, (qemu,) = self.timeouts, registered("receiver", "qemu")

        def observe() -> None:
            monitor = Monitor(folder.logs / "receiver-monitor.jsonl", self.engine["interfaces"], timeouts["sample_s"])
            HostObserver(monitor, self.order, qemu).run(spell, lambda: folder.write("host-armed", {}))
            # A placeholder, until the guest's own record replaces it.
            folder.write("engine-drained", {})

        observer = detach("receiver", f"{spell}-observer", observe, folder.logs / "host-monitor-error.log")
        wait_until(lambda: folder.has("host-armed") or not observer.is_alive(), timeouts["start_s"])

    def begin_probe(self, folder: TrialFolder) -> Record:
        clock = self._connect().read_clock()
        self._observe("probe", folder)
        return {"clock": clock}

    def end_probe(self, folder: TrialFolder, logs: Mapping[str, str]) -> Record:
        for observer in registered("receiver", "probe-observer"):
            observer.has_ended_within(self.timeouts["stall_s"])
            observer.kill()
        super().end_probe(folder, {_of_guest(name): content for name, content in logs.items()})
        return {"clock": self._connect().read_clock()}

    def stop_engine(self, start: Record) -> Record:
        try:
            guest = self._connect()
            for observer in registered("receiver", "trial-observer"):
                observer.send(RELEASE)
            record = guest.call(stop_in_guest, self.inner_order(), start)
            record["clock"] = guest.read_clock()
        except GuestLost as lost:
            return {"mismatches": [], "guest_trouble": str(lost), "oom_kills": oom_kills() - start["oom_kills"]}
        record["mismatches"] += readback.host_mismatches(self.engine)
        return record

    def collect_logs(self) -> None:
        domain.extract_logs(self.folder.root / "guest")
        logs = self.folder.root / "guest/logs"
        for log in logs.glob("*"):
            # On the receiver, a symbolic link that the guest made would lead to the receiver's own files.
            if not (logs.is_symlink() or log.is_symlink()):
                log.rename(self.folder.logs / _of_guest(log.name))

    def _connect(self, deadline_s: float = PATIENCE_S) -> Guest:
        (qemu,) = registered("receiver", "qemu") or [Process.of(domain.qemu_pid())]
        return Guest(qemu, deadline_s)

    def inner_order(self) -> Order:
        """The domain has the limits, and the receiver its tuning. The guest's NICs have the receiver's names."""
        nics = [{"name": name, "mtu": self.guest["mtu"]} for name in self.engine["interfaces"]]
        host = {"nics": nics, "swappiness": self.engine["host"].get("swappiness")}
        engine: EngineOrder = {**self.engine, "host": host, "memory_mib": None, "cpus": None, "macvtaps": []}
        return {**self.order, "engine": engine}

    def with_own_counters(self, record: Record) -> Record:
        await_counters(self.engine["interfaces"])
        inside = {GUEST_COUNTERS + name: count for name, count in record.get("counters", {}).items()}
        return super().with_own_counters({**record, "counters": {**inside, **read_counters(self.engine["interfaces"])}})


def _of_guest(log: str) -> str:
    return log.replace("receiver-monitor", "guest-monitor")
