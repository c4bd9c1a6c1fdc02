"""A halo exchange on SimGrid's fat tree with an oversubscribed top, under each placement."""

from __future__ import annotations

import argparse
from pathlib import Path

import matplotlib.pyplot as pyplot
import numpy as np

import graphs
from common import COLOURS, header, main, row, toporank
from simulator import FAT_TREE, FAT_TREE_TAPER, Simulation


def placements(job: Simulation) -> dict[str, list[int]]:
    return {
        "launch order": list(range(job.graph.shape[0])),
        "scotch_gmap": job.by_scotch(False),
        "toporank": job.by_toporank(False),
        "scotch_gmap, switches": job.by_scotch(True),
        "toporank, switches": job.by_toporank(True),
    }


def predicted_speedup(job: Simulation, slots: list[int]) -> float:
    """Over launch order, by a model that is told the whole network."""
    Path("slots").write_text("".join(f"{slot}\n" for slot in slots))
    network = ("--switches", "topology.conf", "--taper", FAT_TREE_TAPER)
    return float(toporank("score", *job.problem, *network, "--placement", "slots")["speedup"])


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
    speedups: dict[str, list[tuple[float, float]]] = {}  # Predicted and simulated.
    for side in (8, 12, 16):
        sides = (side, side, 16 if side > 8 else 8)
        ranks = int(np.prod(sides))
        for title, graph, unit in (
            ("3-D grid", graphs.grid(sides), 1 << 20),
            ("3-D torus", graphs.grid(sides, periodic=True), 1 << 20),
            ("mesh", graphs.mesh(rng, ranks, 3, sort=True), 1 << 17),
        ):
            job = Simulation(graph * unit, 16, FAT_TREE)
            placed = placements(job)
            times = {name: job.milliseconds(slots) for name, slots in placed.items()}
            if not speedups:
                header("Simulated ms", "Ranks", *times)
            row(title, ranks, *(f"{time:.2f}" for time in times.values()))
            for name in list(placed)[1:]:
                point = predicted_speedup(job, placed[name]), times["launch order"] / times[name]
                speedups.setdefault(name, []).append(point)
    errors = np.abs([ours / theirs - 1 for points in speedups.values() for ours, theirs in points])
    print(f"\nError of the prediction: median {np.median(errors):.0%}, most {errors.max():.0%}")
    if arguments.plot:
        plot(arguments.plot, speedups)


main(benchmark)
