"""Each collective call of toporank's beside MPI's own, on pretend hosts."""

from __future__ import annotations

import argparse
import shutil
from statistics import median

from common import BUILD, PRETEND, TOPORANK, figures, header, main, row, run

# Ranks on each host. Only the first job has a core for each rank on a small machine.
SHAPES = ((1, 1), (8,) * 2, (8,) * 8)
ROUNDS = 5
# What is timed, and the call of MPI's that stands beside it.
CALLS = {
    "dist_graph_create_adjacent, first": ("first", "adjacent"),
    "the same, with a changed graph": ("changed", "adjacent"),
    "the same, repeated": ("repeated", "adjacent"),
    "of the first, mapping": ("mapping_cpu", "adjacent"),
    "dist_graph_create": ("general", "general"),
    "compute_rank": ("compute_rank", "adjacent"),
    "cart_create": ("cart", "cart"),
    "dims_create": ("dims", "cart"),
    "migrate, 1 kB": ("migrate_1kB", "migrate_1kB"),
    "migrate, 4 MB": ("migrate_4MB", "migrate_4MB"),
}
# In this order, each run finds in the profile what it needs.
JOBS = {
    "stock": (),
    "watching": (TOPORANK, "run", "--"),
    "planning": (TOPORANK, "place", "--"),
    "cached": (TOPORANK, "place", "--"),
    "recording": (TOPORANK, "record", "--"),
}

Seconds = dict[str, float]
Shape = tuple[int, ...]


def launch(prefix: tuple[object, ...], shape: Shape, program: str) -> Seconds:
    done = run(*prefix, PRETEND, ",".join(map(str, shape)), BUILD / "bench" / program)
    return {name: float(value) for name, value in figures(done.out).items()}


def start_and_end(shape: Shape) -> Seconds:
    samples: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        for job, prefix in JOBS.items():
            for call, seconds in launch(prefix, shape, "start_and_end").items():
                samples.setdefault(f"{job}_{call}", []).append(seconds)
        shutil.rmtree(".toporank")
    return {name: median(seconds) for name, seconds in samples.items()}


def compare(title: str, own: str, stock: str, sizes: list[Seconds]) -> None:
    cells = [f"{1e3 * s[own]:,.1f} ms, {s[own] / s['stock_' + stock]:.2f}x" for s in sizes]
    row(title, *[""] * (len(SHAPES) - len(cells)), *cells)


def benchmark(_: argparse.Namespace) -> None:
    header("Time, and its ratio to MPI's own", *(f"{sum(shape)} ranks" for shape in SHAPES))
    jobs = [start_and_end(shape) for shape in SHAPES]
    for job in list(JOBS)[1:]:
        compare(f"MPI_Init, {job}", f"{job}_init", "init", jobs)
    for job in ("watching", "recording"):
        compare(f"MPI_Finalize, {job}", f"{job}_finalize", "finalize", jobs)
    # Two ranks have no order to choose.
    calls = [launch((), shape, "call_time") for shape in SHAPES[1:]]
    for title, (own, stock) in CALLS.items():
        compare(title, own, stock, calls)


main(benchmark)
