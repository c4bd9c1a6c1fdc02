"""Cost, busiest node, CPU and memory of toporank beside scotch_gmap, METIS and launch order."""

from __future__ import annotations

import argparse
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as pyplot
import numpy as np

import graphs
from common import COLOURS, TOPORANK, Run, header, main, row, run, toporank

PEER = "scotch_gmap"
Result = tuple[float, float, float, float]  # Cost, busiest node, CPU, memory.


def measure(graph: graphs.Graph, shape: tuple[int, int, int]) -> dict[str, Result]:
    problem = (graphs.write_matrix_market("g.mtx", graph), "--machine", "x".join(map(str, shape)))

    def scored(slots: list[int] | None, spent: Run) -> Result:
        if slots:
            Path("slots").write_text("".join(f"{slot}\n" for slot in slots))
        score = toporank("score", *problem, "--placement", "slots")
        return score["cost"], score["busiest_load"], spent.cpu, spent.megabytes

    results = {"launch order": scored(list(range(graph.shape[0])), Run("", "", 0, 0, 0))}
    results[PEER] = scored(*graphs.scotch_gmap(graph, list(zip(shape, (90, 9, 1)))))
    if shutil.which("gpmetis"):
        results["METIS"] = scored(*graphs.metis(graph, shape))
    mapping = (TOPORANK, "map", *problem, "--min-gain", 0, "--threads", 1, "--output", "slots")
    results["toporank, time"] = scored(None, run(*mapping))
    for effort in ("fast", "default", "high"):
        spent = run(*mapping, "--objective", "cost", "--effort", effort)
        results[f"toporank, cost, {effort}"] = scored(None, spent)
    return results


def plot(path: Path, means: dict[str, list[float]]) -> None:
    figure, axes = pyplot.subplots(figsize=(6.5, 3.6), layout="constrained")
    for name, (cost, _, cpu, _) in means.items():
        if cpu:
            axes.plot(cpu, cost, "o", color=COLOURS[2 if name.startswith("toporank") else 1])
            axes.annotate(name, (cpu, cost), xytext=(6, 4), textcoords="offset points")
    axes.set(xscale="log", xlabel=f"CPU time / {PEER}'s", ylabel=f"cost / {PEER}'s")
    axes.margins(0.25, 0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def benchmark(arguments: argparse.Namespace) -> None:
    ratios: dict[str, list[list[float]]] = defaultdict(list)
    cases = graphs.mapping_cases(np.random.default_rng(arguments.seed))
    for case, (graph, shape) in cases.items():
        results = measure(graph, shape)
        if not ratios:
            header(f"Cost / {PEER}'s", "Ranks", *results)
        for name, result in results.items():
            ratios[name].append([ours / peers for ours, peers in zip(result, results[PEER])])
        row(case, graph.shape[0], *(f"{ratios[name][-1][0]:.3f}" for name in results))

    header(f"Geometric mean / {PEER}'s", "Cost", "Busiest node", "CPU", "Peak memory")
    means = {}
    for name, table in ratios.items():
        means[name] = [geometric_mean(column) if all(column) else 0 for column in zip(*table)]
        row(name, *(f"{mean:.3f}" if mean else "" for mean in means[name]))
    if arguments.plot:
        plot(arguments.plot, means)


main(benchmark)
