"""The readers, the report, the forecast and verify, on small and large inputs."""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sparse
from numpy.random import Generator

import graphs
from common import BUILD, PRETEND, TOPORANK, header, main, row, run

SIZES = (1024, 131_072)
RANKS_PER_NODE = 32


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    peer_name: str = ""
    peer: Callable[[], float] | None = None  # Returns its CPU time.


def in_python(work: Callable[[], object]) -> Callable[[], float]:
    def cpu() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return cpu


def command(*words: object) -> Callable[[], float]:
    return lambda: run(*words).cpu


def summed(matrix: object) -> graphs.Graph:
    """What toporank has after reading: both directions of each edge, by rank."""
    one_way = sparse.csr_matrix(matrix)
    return one_way + one_way.T


def load_edges(path: str) -> graphs.Graph:
    sources, destinations, weights = np.loadtxt(path, int, delimiter=",", skiprows=1).T
    return summed((weights, (sources, destinations)))


def traffic_readers(rng: Generator, graph: graphs.Graph) -> Iterator[Case]:
    graphs.write_matrix_market("g.mtx", graph)
    mmread = in_python(lambda: scipy.io.mmread("g.mtx").tocsr())
    yield Case("Matrix Market", "inspect g.mtx", "SciPy", mmread)
    graphs.write_metis("g.graph", graph)
    yield Case("METIS", "inspect g.graph", "graphchk", command("graphchk", "g.graph"))
    graphs.write_scotch("g.grf", graph)
    yield Case("Scotch", "inspect g.grf", "gtst", command("gtst", "g.grf"))

    arcs = graph.tocoo()
    edges = np.column_stack([arcs.row, arcs.col, arcs.data])
    np.savetxt("g.csv", edges, fmt="%d", delimiter=",", header="src,dst,bytes", comments="")
    yield Case("CSV edge list", "inspect g.csv", "NumPy", in_python(lambda: load_edges("g.csv")))

    side = int(4 * graph.shape[0] ** 0.5)
    matrix = rng.integers(0, 10**6, (side, side))
    np.savetxt("dense.csv", matrix, fmt="%d", delimiter=",")
    dense = in_python(lambda: summed(np.loadtxt("dense.csv", int, delimiter=",")))
    yield Case("CSV matrix", "inspect dense.csv --graph-format dense", "NumPy", dense)
    np.save("dense.npy", matrix)
    yield Case(
        "NumPy matrix",
        "inspect dense.npy",
        "NumPy",
        in_python(lambda: summed(np.load("dense.npy"))),
    )

    with open("g.prof", "w") as prof:
        for rank, own in enumerate(graphs.arcs_by_rank(graph)):
            rows = "".join(f"E\t{rank}\t{to}\t{w} bytes\t1 msgs sent\n" for to, w in own)
            prof.write(f"# POINT TO POINT\n{rows}# OSC\n# COLLECTIVES\n")
    yield Case("Open MPI monitoring", "inspect g.prof")


def machine_readers(nodes: int) -> Iterator[Case]:
    Path("hosts").write_text("".join(f"n{node}\n" * RANKS_PER_NODE for node in range(nodes)))
    yield Case("Host file", "inspect --hostfile hosts")
    leaves = [f"n[{first}-{first + 15}]" for first in range(0, nodes, 16)]
    top = f"s[0-{len(leaves) - 1}]"
    lines = [f"SwitchName=s{leaf} Nodes={names}\n" for leaf, names in enumerate(leaves)]
    Path("topology.conf").write_text("".join(lines) + f"SwitchName=top Switches={top}\n")
    yield Case("Host file and topology.conf", "inspect --hostfile hosts --switches topology.conf")
    lines = [
        f"      - switch: s{leaf}\n        nodes: {names}\n" for leaf, names in enumerate(leaves)
    ]
    start = "- topology: t\n  cluster_default: true\n  tree:\n    switches:\n      - switch: top\n"
    Path("topology.yaml").write_text(f"{start}        children: {top}\n" + "".join(lines))
    yield Case("Host file and topology.yaml", "inspect --hostfile hosts --switches topology.yaml")


def advice() -> Iterator[Case]:
    job = "g.mtx --hostfile hosts"
    alone = f"map {job} --effort fast --threads 1 --format slurm -o placed"
    mapping = run(TOPORANK, *alone.split()).cpu
    yield Case("score, of a host for each rank", f"score {job} --placement placed")
    yield Case("map --report", f"{alone} --report report.html", "map alone", lambda: mapping)


def verify(lines: int) -> None:
    """Of a program whose log has a result and a timing in each line."""
    line = "print('step', i, 'energy', i / 7, 'took', random.random())"
    Path("log.py").write_text(f"import random\nfor i in range({lines}): {line}")
    job = f"{PRETEND} 2,2 {BUILD}/examples/heat3d | grep checksum && {sys.executable} log.py >log"
    plain = run("sh", "-c", job)
    spent = run(TOPORANK, "verify", "--file", "log", "--", "sh", "-c", job)
    runs = spent.err.count("toporank: starting")
    ratio = spent.seconds / (runs * plain.seconds)
    size = Path("log").stat().st_size / 1e6
    row(f"{size:.1f}", f"{spent.seconds:.1f}", f"{ratio:.2f}", f"{spent.megabytes:.0f}")


def forecast(side: int, rng: Generator) -> None:
    """The end of `toporank run`, after a stand-in for a job on a torus with random weights."""
    ranks = side**3
    file = Path(f"profile/torus.{ranks}-ranks.{0:016}/run-{1:010}-{0:08}.txt").resolve()
    file.parent.mkdir(parents=True)
    nodes = " ".join(str(rank // 128) for rank in range(ranks))
    with file.open("w") as text:
        text.write(f"toporank-run 2\nranks {ranks}\nnodes {nodes}\n")
        for step in (1, side, side**2):
            for rank, size in enumerate(10**5 * rng.integers(1, 10, ranks)):
                peer = (rank + step) % ranks
                text.write(f"flow {rank} {peer} {size} 10\nflow {peer} {rank} {size} 10\n")
        text.write("end\n")
    job = 'ln -s "w-$0" "$TOPORANK_INTERNAL_RECEIPT/job-0"'
    spent = run(TOPORANK, "run", "--profile", "profile", "--", "sh", "-c", job, file)
    row(f"{ranks:,}", f"{spent.seconds:.1f}", "no" if "takes over" in spent.err else "yes")


def benchmark(arguments: argparse.Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    rows: dict[tuple[str, str], list[str]] = {}
    for ranks in SIZES:
        graph = graphs.skewed(rng, graphs.mesh(rng, ranks, 3), 1.5)
        nodes = ranks // RANKS_PER_NODE
        for cases in (traffic_readers(rng, graph), machine_readers(nodes), advice()):
            for case in cases:
                spent = min(
                    (run(TOPORANK, *case.arguments.split()) for _ in range(3)), key=lambda r: r.cpu
                )
                ratio = (
                    f", {spent.cpu / min(case.peer() for _ in range(3)):.2f}x" if case.peer else ""
                )
                cell = f"{1e3 * spent.cpu:,.0f} ms{ratio}, {spent.megabytes:.0f} MB"
                rows.setdefault((case.name, case.peer_name), []).append(cell)
    header("CPU, its ratio to the peer's, memory", "Peer", *(f"{ranks:,} ranks" for ranks in SIZES))
    for names, cells in rows.items():
        row(*names, *cells)
    header("run's forecast: ranks", "Seconds", "In time")
    for side in (16, 32, 50, 100):
        forecast(side, rng)
    header("verify: MB of log", "Seconds", "Seconds / its runs alone", "Peak MB")
    # Each trial would copy the inputs above.
    os.mkdir("trials")
    os.chdir("trials")
    for lines in (2000, 200_000):
        verify(lines)


main(benchmark)
