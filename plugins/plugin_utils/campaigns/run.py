"""One run of a campaign. Every order is written here."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...module_utils.order import Order, Timeouts, Tolerances
from ..design.boot import Boot, standing_boot
from ..generators import generator_of
from ..results.pending import pending_folder, place_order, ticket
from .base import Campaign, Pair, Request


@dataclass
class Run:
    campaign: Campaign
    # The orders that earlier runs left open, and those of them whose logs the hosts have all kept.
    left_open: list[Order] = field(default_factory=list)
    recoverable: list[Order] = field(default_factory=list)
    # By receiver: the boot of its last order, its turns so far, and since when it has waited for other pairs.
    booted: dict[str, Boot] = field(default_factory=dict)
    turns: dict[str, int] = field(default_factory=dict)
    idle_since: dict[str, float] = field(default_factory=dict)
    # Once the campaign has added cells, how many the plan has. And by receiver, how many sweep.json describes.
    planned_cells: int = 0
    recorded: dict[str, int] = field(default_factory=dict)

    def orders(self, requests: list[Request], pair: Pair, timeouts: Timeouts, tolerances: Tolerances) -> list[Order]:
        hosts, cells, campaign, orders = pair.design.hosts, pair.design.cells, self.campaign, []
        reboots = {cell.boot for cell in cells.values()} != {standing_boot(hosts)}
        for request in requests:
            cell = cells[request.cell]
            traffic = request.traffic or cell.traffic
            order = Order(
                id=request.id,
                steps=request.steps or ("together" if "shares" in traffic else "trial"),
                cell=cell.id,
                repetition=request.repetition,
                attempt=request.attempt,
                run=campaign.began,
                # Only a whole trial can be finished by its hosts alone.
                ticket=None if request.steps else ticket(campaign.began, request.id),
                folder=str(pending_folder(campaign.folder, request.id)),
                factors=cell.factors,
                receiver=hosts.receiver,
                sender=", ".join(share["sender"] for share in traffic.get("shares", ())) or hosts.sender,
                shared_kernel=hosts.shared_kernel,
                starts_block=reboots and cell.boot != self.booted.get(hosts.receiver),
                engine=request.engine or cell.engine,
                generator=generator_of(cell.factors).ends,
                traffic=traffic,
                sender_cpus=pair.sender_cpus,
                timeouts=timeouts,
                tolerances=tolerances,
                probe=request.probe,
                warm=request.warm,
            )
            self.booted[hosts.receiver] = cell.boot
            if request.commits:
                place_order(order)
            orders.append(order)
        return orders
