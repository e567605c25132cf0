"""Process 1 of the guest. It runs functions of module_utils for the receiver, which calls over the management NIC."""

from __future__ import annotations

import contextlib
import json
import os
import traceback
from multiprocessing.connection import Connection, Listener, deliver_challenge
from pathlib import Path

from ..errors import HostError
from ..settings import system
from ..trial.folders import STATE

# pylint: disable=unused-import
from . import guest_engine  # noqa: F401 (imported once here, so that no call pays for it)

ORDERS = STATE / "guest.json"
RECEIVER, GUEST, PREFIX, PORT = "198.18.255.253", "198.18.255.254", 30, 4000
MANAGEMENT_NIC = "mgmt"


def serve() -> None:
    orders = json.loads(ORDERS.read_text())
    os.environ["PATH"] = system.PACKAGED_PATH
    for link in Path("/sys/class/net").glob("eth*"):
        # In two steps, since a test interface may be called eth0 too.
        system.run("ip", "link", "set", link.name, "name", f"new{link.name}")
    for link in Path("/sys/class/net").glob("new*"):
        system.run("ip", "link", "set", link.name, "name", orders["nics"][system.read(link / "address")])
    system.run("ip", "address", "add", f"{GUEST}/{PREFIX}", "dev", MANAGEMENT_NIC)
    with Listener((GUEST, PORT), backlog=8) as listener:
        system.run("ip", "link", "set", MANAGEMENT_NIC, "up")
        while True:
            with contextlib.suppress(OSError), listener.accept() as connection:
                if not os.fork():
                    _answer(connection, orders["key"].encode())


def _answer(connection: Connection, key: bytes) -> None:
    """Answer a call in JSON, so that nothing in the guest can make the receiver run code."""
    try:
        deliver_challenge(connection, key)
        while True:
            function, arguments = connection.recv()
            try:
                reply = json.dumps([None, function(*arguments)])
            except HostError as error:
                reply = json.dumps([f"In the guest: {error}", None])
            except Exception:
                reply = json.dumps([f"In the guest: {traceback.format_exc()}", None])
            connection.send_bytes(reply.encode())
    finally:
        os._exit(0)
