"""What each step of the search is worth: it is switched off in turn, on many graphs."""

from __future__ import annotations

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np
from numpy.random import Generator

import graphs
from common import BUILD, header, main, row, run


@dataclass(frozen=True)
class Case:
    name: str
    graph: graphs.Graph
    shape: str
    options: tuple[str, ...] = ()
    nodes_per_switch: int = 0
    next_run: graphs.Graph = None  # If its traffic differs.


def cases(rng: Generator) -> Iterator[Case]:
    for name, (graph, shape) in graphs.mapping_cases(rng).items():
        yield Case(name, graph, "x".join(map(str, shape)))
        yield Case(f"{name}, cost", graph, "x".join(map(str, shape)), ("objective", "cost"))
    for nodes, size in ((4, 48), (6, 128), (8, 96), (12, 64)):
        mesh = graphs.mesh(rng, nodes * size, 3, sort=True)
        yield Case(f"3-D mesh on {nodes} nodes", mesh, f"{nodes}x2x{size // 2}")
        groups = graphs.tight_groups(rng, nodes * size // 4, 2)
        yield Case(f"tight groups on {nodes} nodes", groups, f"{nodes}x1x{size // 4}")
    for sides, machine in (((12, 12, 12), "18x2x48"), ((8, 16, 16), "32x2x32")):
        torus = graphs.reweighted(rng, graphs.grid(sides, True))
        yield Case(f"irregular torus on {machine}", torus, machine)
    yield Case("3-D grid on 120 nodes", graphs.grid((16, 20, 24)), "120x2x32")
    yield Case("2-D mesh on 96 nodes", graphs.mesh(rng, 1536, 2), "96x2x8")
    yield Case("4-D torus, known switches", graphs.grid((8,) * 4, True), "256x1x16", (), 16)
    yield Case("3-D torus on 36 nodes", graphs.grid((16, 12, 12), True), "36x1x64")
    for nodes in (36, 60, 96):
        own = np.arange(16 * nodes)[:, None]
        partners = (own + [1, math.isqrt(len(own)) + 1]) % len(own)
        two_rings = graphs.from_edges(len(own), own, partners, [10, 7])
        yield Case(f"two rings on {nodes} nodes", two_rings, f"{nodes}x2x8")
    for shape_of_eight in ("2x2x2", "4x1x2", "2x1x4"):
        yield Case(f"8 ranks on {shape_of_eight}", graphs.hubs(rng, 8), shape_of_eight)
    mesh = graphs.mesh(rng, 768, 2)
    yield Case("known switches", mesh, "24x2x16", nodes_per_switch=8)
    yield Case("four cards", mesh, "6x2x64", ("cards", "4"))
    yield Case("one node", graphs.mesh(rng, 128, 3), "1x8x16")
    for ranks, rings in ((32, 8), (64, 1), (128, 2), (256, 1), (256, 8)):
        first, second = (graphs.halo_and_rings(rng, ranks, rings) for _ in range(2))
        yield Case(f"{rings} random rings of {ranks}", first, f"{ranks // 8}x1x8", next_run=second)


def measure(case: Case) -> dict[str, tuple[float, float]]:
    first = graphs.write_matrix_market("first.mtx", case.graph)
    second = first
    if case.next_run is not None:
        second = graphs.write_matrix_market("second.mtx", case.next_run)
    machine = (case.shape, case.nodes_per_switch)
    done = run(BUILD / "bench/steps", first, second, *machine, *case.options)
    lines = (line.split("\t") for line in done.out.splitlines())
    return {step: (float(gain), float(cpu)) for step, gain, cpu in lines}


def benchmark(arguments: argparse.Namespace) -> None:
    changes: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for case in cases(np.random.default_rng(arguments.seed)):
        if arguments.only not in case.name:
            continue
        results = measure(case)
        gain, cpu = results.pop("nothing")
        for step, (gain_without, cpu_without) in results.items():
            changes[step].append((gain / gain_without, cpu_without / cpu, case.name))

    header("Without", "Cases", "Mean loss", "Greatest loss", "In the case", "CPU")
    for step, table in changes.items():
        losses, cpus, _ = zip(*table)
        greatest, _, name = max(table)
        mean = geometric_mean(losses)
        cpu_ratio = f"{geometric_mean(cpus):.2f}x"
        row(step, len(table), f"{mean - 1:.1%}", f"{greatest - 1:.0%}", name, cpu_ratio)


main(benchmark)
