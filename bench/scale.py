"""How the advisor's CPU time and memory grow with the job, and how its work spreads."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import graphs
from common import TOPORANK, Run, header, main, row, run, toporank

PT_SCOTCH_PROCESSES = 2


def measure(name: str, ranks: int, effort: str, *traffic: str, base: Run | None = None) -> Run:
    flags = ("--machine", f"{ranks // 64}x2x32", "--effort", effort, "--threads", 1)
    spent = run(TOPORANK, "map", *traffic, *flags, "--output", "slots")
    ratio = f"{spent.cpu / base.cpu:.3g}, {spent.megabytes / base.megabytes:.3g}" if base else ""
    row(name, f"{ranks:,}", effort, f"{spent.cpu:.2f}", f"{spent.megabytes:.0f}", ratio)
    return spent


def compare_ways_to_share(graph: graphs.Graph) -> None:
    """Two cores cannot show what more processes gain, so paths are worked out from CPU times."""
    ranks = graph.shape[0]
    nodes = ranks // 64
    path = graphs.write_matrix_market("g.mtx", graph)

    def mapped(sockets: str, threads: int) -> Any:
        return toporank("map", path, "--machine", f"{nodes}x{sockets}", "--threads", threads)

    alone = mapped("2x32", 1)

    def show(who: str, cpu: float, longest: float, found: Any) -> None:
        ratios = (f"{found[key] / alone[key]:.2f}x" for key in ("off_node", "busiest_load"))
        row(f"{ranks:,} ranks", who, f"{cpu:.2f}", f"{longest:.2f}", *ratios)

    show("one rank", alone["cpu_seconds"], alone["cpu_seconds"], alone)
    shared = mapped("2x32", 64)
    show("64 workers", shared["cpu_seconds"], shared["longest_path_seconds"], shared)
    # The leaders would take from the root only the work that nodes of one socket do not need.
    show("each node's leader", alone["cpu_seconds"], mapped("1x64", 1)["cpu_seconds"], alone)
    slots, spent = graphs.pt_scotch(graph, nodes, PT_SCOTCH_PROCESSES)
    Path("slots").write_text("".join(f"{slot}\n" for slot in slots))
    scored = toporank("score", path, "--machine", f"{nodes}x2x32", "--placement", "slots")
    show("PT-Scotch", spent.cpu, spent.cpu / PT_SCOTCH_PROCESSES, scored)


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

    header("3-D mesh", "Who maps", "CPU s", "Longest path s", "Off-node traffic", "Busiest node")
    for ranks in (4096, 128_000):
        compare_ways_to_share(graphs.mesh(rng, ranks, 3))


main(benchmark)
