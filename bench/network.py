"""Wire bytes and time of the examples on four hosts with rate-limited links."""

from __future__ import annotations

import argparse
import math
from dataclasses import dataclass

from common import BUILD, CLUSTER, bar_chart, figures, header, main, row, run, wire_bytes

PROGRAMS = {"heat, 4 x 4": "heat3d 16 16 2048 {} 4 4 1", "mesh": "mesh_halo 96 {} 256"}
LAUNCHES = {"block": "node1:4,node2:4,node3:4,node4:4", "round-robin": "node1,node2,node3,node4"}
FEW_STEPS, MANY_STEPS = 2, 32


@dataclass(frozen=True)
class Measured:
    bytes_a_step: float
    printed: dict[str, str]

    def number(self, name: str) -> float:
        return float(self.printed[name])


def measure(program: str, hosts: str, mode: str) -> Measured:
    """Two runs of different lengths tell the steps' bytes from those of starting and ending."""
    sent = []
    for steps in (FEW_STEPS, MANY_STEPS):
        name, *arguments = program.format(steps).split()
        before = wire_bytes()
        launch = (CLUSTER, "run", "-hosts", hosts, "-n", 16, BUILD / "examples" / name)
        printed = figures(run(*launch, *arguments, env={"TOPORANK_MODE": mode}).out)
        sent.append(wire_bytes() - before)
    return Measured((sent[1] - sent[0]) / (MANY_STEPS - FEW_STEPS), printed)


def benchmark(arguments: argparse.Namespace) -> None:
    header(
        "Program",
        "Launch",
        "Wire MB a step",
        "Wire / predicted",
        "ms a step",
        "Speed-up",
        "Set-up ms",
        "Steps to repay",
        "Same field",
    )
    groups, times = [], []
    for title, program in PROGRAMS.items():
        for launch, hosts in LAUNCHES.items():
            stock, ours = measure(program, hosts, "off"), measure(program, hosts, "reorder")
            before, after = (1e3 * each.number("step_seconds") for each in (stock, ours))
            plain, setup = (1e3 * each.number("setup_seconds") for each in (stock, ours))
            row(
                title,
                launch,
                f"{stock.bytes_a_step / 1e6:.2f} -> {ours.bytes_a_step / 1e6:.2f}",
                f"{stock.bytes_a_step / ours.number('off_node_bytes_before'):.3f}, "
                f"{ours.bytes_a_step / ours.number('off_node_bytes_after'):.3f}",
                f"{before:.0f} -> {after:.0f}",
                f"{before / after:.2f}",
                f"{plain:.0f} -> {setup:.0f}",
                math.ceil(max(0, setup - plain) / (before - after)) if after < before else "never",
                "yes" if stock.printed["checksum"] == ours.printed["checksum"] else "NO",
            )
            groups.append(f"{title}\n{launch}")
            times.append((before, after))
    if arguments.plot:
        series = dict(zip(("launch order", "toporank"), zip(*times)))
        bar_chart(arguments.plot, groups, series, "ms a step (measured)")


main(benchmark)
