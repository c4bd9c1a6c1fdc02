"""A halo exchange on SimGrid's fat tree with an oversubscribed top, under each placement."""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

import graphs
from common import bar_chart, header, main, row, run, toporank

RANKS_A_NODE, NODES_A_LEAF, SPINES = 16, 8, 2
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-{last}" speed="1Gf" core="{cores}"
    bw="12.5GBps" lat="1us" loopback_bw="100GBps" loopback_lat="0" topology="FAT_TREE"
    topo_parameters="2;{below},{leaves};1,{spines};1,1"/>
</platform>
"""


def describe_machine(nodes: int) -> None:
    leaves = nodes // NODES_A_LEAF
    Path("platform.xml").write_text(
        PLATFORM.format(
            last=nodes - 1, cores=RANKS_A_NODE, below=NODES_A_LEAF, leaves=leaves, spines=SPINES
        )
    )
    firsts = range(0, nodes, NODES_A_LEAF)
    lines = [f"SwitchName=s{n} Nodes=n[{n}-{n + NODES_A_LEAF - 1}]\n" for n in firsts]
    Path("topology.conf").write_text("".join(lines))


def placements(graph: graphs.Graph, nodes: int) -> dict[str, list[int]]:
    problem = (graphs.write_matrix_market("g.mtx", graph), "--hosts", f"n[0-{nodes - 1}]")
    tiers = [(nodes // NODES_A_LEAF, 100), (NODES_A_LEAF, 99), (RANKS_A_NODE, 1)]
    mapping = ("map", *problem, "--format", "slots")
    return {
        "launch order": list(range(graph.shape[0])),
        "scotch_gmap": graphs.scotch_gmap(graph, [(nodes, 99), (RANKS_A_NODE, 1)])[0],
        "toporank": toporank(*mapping)["placement"],
        "scotch_gmap, switches": graphs.scotch_gmap(graph, tiers)[0],
        "toporank, switches": toporank(*mapping, "--switches", "topology.conf")["placement"],
    }


def simulate(slots: list[int]) -> float:
    Path("hosts").write_text("".join(f"n{slot // RANKS_A_NODE}\n" for slot in slots))
    settings = (
        "smpi/simulate-computation:no",
        "smpi/privatization:no",
        "contexts/stack-size:256",
        "smpi/wtime:0",
    )
    out = run(
        "smpirun",
        "-np",
        len(slots),
        "-platform",
        "platform.xml",
        "-hostfile",
        "hosts",
        *(f"--cfg={setting}" for setting in settings),
        "./halo",
        "arcs",
    ).out
    return 1e3 * max(map(float, re.findall(r"finished (\S+)", out)))


def benchmark(arguments: argparse.Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    run("smpicc", "-O2", Path(__file__).with_name("simulated_halo.c"), "-o", "halo")
    groups: list[str] = []
    series: dict[str, list[float]] = defaultdict(list)
    for side in (8, 12, 16):
        sides = (side, side, 16 if side > 8 else 8)
        ranks = int(np.prod(sides))
        describe_machine(ranks // RANKS_A_NODE)
        for title, graph, unit in (
            ("3-D grid", graphs.grid(sides), 1 << 20),
            ("3-D torus", graphs.grid(sides, periodic=True), 1 << 20),
            ("mesh", graphs.mesh(rng, ranks, 3, sort=True), 1 << 17),
        ):
            arcs = np.column_stack([graph.indices, graph.data * unit]).ravel()
            np.concatenate([graph.indptr, arcs]).astype(np.int32).tofile("arcs")
            times = {
                name: simulate(slots)
                for name, slots in placements(graph, ranks // RANKS_A_NODE).items()
            }
            if not groups:
                header("Simulated ms", "Ranks", *times)
            row(title, ranks, *(f"{time:.2f}" for time in times.values()))
            groups.append(f"{title}\n{ranks}")
            for name, time in times.items():
                series[name].append(times["launch order"] / time)
    if arguments.plot:
        del series["launch order"]
        bar_chart(arguments.plot, groups, series, "speed-up (simulated)")


main(benchmark)
