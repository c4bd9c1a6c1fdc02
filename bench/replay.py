"""Measured traffic of real programs, replayed as one exchange on a fat tree and a dragonfly."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import scipy.io

import graphs
from common import header, main, row
from simulator import DRAGONFLY, FAT_TREE, Simulation

FOLDER = Path(
    os.environ.get("GRAPHS", Path(__file__).parents[2] / "shared/mapping/graphs")
).resolve()
MEASURED = ("amg*", "amr_1728", "lulesh*", "mini*[0-9]", "npb*")
BUSIEST_RANK_BYTES = 8 << 20
DROPPED_SHARE = 0.02
PRECISION = 2e-5  # Exact times for so many sizes of message would take hours.


def without_lightest(graph: graphs.Graph) -> graphs.Graph:
    """Most messages carry next to nothing, and take most of the simulator's time."""
    ascending = np.sort(graph.data)
    least = ascending[np.searchsorted(np.cumsum(ascending), DROPPED_SHARE * ascending.sum())]
    graph.data[graph.data < least] = 0
    graph.eliminate_zeros()
    return graph


def benchmark(arguments: argparse.Namespace) -> None:
    paths = [path for pattern in MEASURED for path in sorted(FOLDER.glob(pattern + ".mtx"))]
    if not paths:
        sys.exit(f"The measured graphs are other people's data, and are not in {FOLDER}.")
    mappers = ("scotch_gmap", "toporank")
    header("Traffic", "Network", "Launch order, ms", *mappers)
    speedups = []
    for path in (path for path in paths if arguments.only in path.stem):
        graph = without_lightest(scipy.io.mmread(path).tocsr())
        graph.data = np.ceil(graph.data * (BUSIEST_RANK_BYTES / graph.sum(axis=1).max())).astype(
            int
        )
        ranks = graph.shape[0]
        for network in (FAT_TREE, DRAGONFLY):
            job = Simulation(graph, 20 if ranks % 16 else 16, network)
            launched = job.milliseconds(list(range(ranks)), PRECISION)
            placements = job.by_scotch(False), job.by_toporank(False)
            speedups.append([launched / job.milliseconds(slots, PRECISION) for slots in placements])
            row(path.stem, network.name, f"{launched:.1f}", *(f"{s:.2f}" for s in speedups[-1]))
    row("Geometric mean", "", "", *(f"{geometric_mean(each):.2f}" for each in zip(*speedups)))
    row("Least", "", "", *(f"{min(each):.2f}" for each in zip(*speedups)))


main(benchmark)
