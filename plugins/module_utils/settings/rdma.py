"""The RDMA function of an Intel E810. While a driver is bound to it, ice refuses every change of queues."""

from __future__ import annotations

from . import system
from .knob import Knob, Settings

_BUS = "/sys/bus/auxiliary"


class Rdma(Knob):
    """Whether it has its driver. Queues takes that away, so this knob comes after it and gives it back."""

    def __init__(self, name: str) -> None:
        device = system.path("/sys/class/net", name, "device")
        self.function = next((child for kind in ("roce", "iwarp") for child in device.glob(f"ice.{kind}.*")), None)

    def read(self) -> Settings:
        if not self.function or not any(system.path(_BUS, "drivers").glob("irdma*")):
            return {}
        return {"rdma": (self.function / "driver").exists()}

    def write(self, changes: Settings) -> None:
        if self.function:
            switch = system.path(_BUS, "drivers_probe") if changes["rdma"] else self.function / "driver/unbind"
            system.write(switch, self.function.name)

    def unbind(self) -> None:
        if self.read().get("rdma"):
            self.write({"rdma": False})
