"""A halo exchange on SimGrid's fat tree with an oversubscribed top, under each placement."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as pyplot
import numpy as np

import graphs
from common import COLOURS, header, main, row, run, toporank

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


def predicted_speedup(slots: list[int]) -> float:
    """Over launch order, by a model that is told the whole network."""
    Path("slots").write_text("".join(f"{slot}\n" for slot in slots))
    hosts = ("--hosts", f"n[0-{len(slots) // RANKS_A_NODE - 1}]", "--switches", "topology.conf")
    score = toporank(
        "score", "g.mtx", *hosts, "--taper", NODES_A_LEAF // SPINES, "--placement", "slots"
    )
    return float(score["speedup"])


def plot(path: Path, speedups: dict[str, list[tuple[float, float]]]) -> None:
    figure, axes = pyplot.subplots(figsize=(5.5, 4.2), layout="constrained")
    for colour, (name, points) in zip(COLOURS, speedups.items()):
        axes.scatter(*zip(*points), color=colour, label=name)
    axes.axline((1, 1), slope=1, color="black", linewidth=0.5)
    axes.set(xlabel="predicted speed-up", ylabel="simulated speed-up")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def benchmark(arguments: argparse.Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    run("smpicc", "-O2", Path(__file__).with_name("simulated_halo.c"), "-o", "halo")
    speedups: dict[str, list[tuple[float, float]]] = {}  # Predicted and simulated.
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
            placed = placements(graph, ranks // RANKS_A_NODE)
            times = {name: simulate(slots) for name, slots in placed.items()}
            if not speedups:
                header("Simulated ms", "Ranks", *times)
            row(title, ranks, *(f"{time:.2f}" for time in times.values()))
            for name in list(placed)[1:]:
                point = predicted_speedup(placed[name]), times["launch order"] / times[name]
                speedups.setdefault(name, []).append(point)
    errors = np.abs([ours / theirs - 1 for points in speedups.values() for ours, theirs in points])
    print(f"\nError of the prediction: median {np.median(errors):.0%}, most {errors.max():.0%}")
    if arguments.plot:
        plot(arguments.plot, speedups)


main(benchmark)
