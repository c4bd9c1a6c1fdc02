"""How the advisor's CPU time and memory grow with the job, and how its work spreads."""

from __future__ import annotations

import argparse

import numpy as np

import graphs
from common import TOPORANK, Run, header, main, row, run, toporank


def measure(name: str, ranks: int, effort: str, *traffic: str, base: Run | None = None) -> Run:
    flags = ("--machine", f"{ranks // 64}x2x32", "--effort", effort, "--threads", 1)
    spent = run(TOPORANK, "map", *traffic, *flags, "--output", "slots")
    ratio = f"{spent.cpu / base.cpu:.3g}, {spent.megabytes / base.megabytes:.3g}" if base else ""
    row(name, f"{ranks:,}", effort, f"{spent.cpu:.2f}", f"{spent.megabytes:.0f}", ratio)
    return spent


def benchmark(arguments: argparse.Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)

    def stored(graph: graphs.Graph) -> str:
        return graphs.write_matrix_market("g.mtx", graph)

    header("Graph", "Ranks", "Effort", "CPU s", "Peak MB", "CPU, memory / row above")

    def irregular(sides: tuple[int, int, int]) -> str:
        return stored(graphs.shuffled(rng, graphs.reweighted(rng, graphs.grid(sides))))

    small = measure("3-D mesh", 12_800, "default", stored(graphs.mesh(rng, 12_800, 3)))
    measure("3-D mesh", 128_000, "default", stored(graphs.mesh(rng, 128_000, 3)), base=small)
    name = "7-point, shuffled, irregular weights"
    small = measure(name, 12_800, "default", irregular((20, 20, 32)))
    measure(name, 128_000, "default", irregular((40, 50, 64)), base=small)
    measure(name, 10**6, "fast", irregular((100, 100, 100)))

    from_file = measure("7-point", 10**6, "fast", stored(graphs.grid((100, 100, 100))))
    measure("the same as --grid", 10**6, "fast", "--grid", "100x100x100", base=from_file)

    u, v = np.triu_indices(2048, 1)
    measure(
        "dense", 2048, "default", stored(graphs.from_edges(2048, u, v, rng.integers(1, 99, len(u))))
    )
    leaves = np.arange(128_000)
    measure(
        "star", 128_000, "default", stored(graphs.from_edges(128_000, 77, leaves, 1 + leaves % 9))
    )
    measure("no edges", 128_000, "default", stored(graphs.from_edges(128_000, 0, 0, 0)))

    header("3-D mesh of 4,096 ranks", "Workers", "CPU s", "Longest path s")
    path = stored(graphs.mesh(rng, 4096, 3))
    for effort in ("default", "high"):
        for threads in (1, 4, 64):
            found = toporank(
                "map", path, "--machine", "64x2x32", "--effort", effort, "--threads", threads
            )
            row(
                effort,
                threads,
                f"{found['cpu_seconds']:.2f}",
                f"{found['longest_path_seconds']:.2f}",
            )


main(benchmark)
