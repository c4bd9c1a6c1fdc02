"""Communication graphs for the benchmarks, as symmetric sparse matrices, and their file formats."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sparse
from numpy.random import Generator
from scipy.spatial import cKDTree

from common import Run, run

Graph = Any


def from_edges(ranks: int, u: Any, v: Any, weight: Any) -> Graph:
    u, v, weight = (x.ravel() for x in np.broadcast_arrays(u, v, weight))
    one_way = sparse.csr_matrix((weight * (u != v), (u, v)), shape=(ranks, ranks), dtype=np.int64)
    graph = one_way + one_way.T
    graph.eliminate_zeros()
    return graph


def shuffled(rng: Generator, graph: Graph) -> Graph:
    order = rng.permutation(graph.shape[0])
    return graph[order][:, order]


def reweighted(rng: Generator, graph: Graph) -> Graph:
    edges = sparse.tril(graph).tocoo()
    return from_edges(graph.shape[0], edges.row, edges.col, rng.integers(1, 100, edges.nnz))


def grid(sides: Sequence[int], periodic: bool = False, block: int = 0) -> Graph:
    """Faces only; or with `block` cells along a rank's edge, also edges and corners, by area."""
    cells = np.indices(sides).reshape(len(sides), -1).T
    parts = []
    for step in itertools.product((-1, 0, 1), repeat=len(sides)):
        moves = int(np.count_nonzero(step))
        if step <= (0,) * len(sides) or (moves > 1 and not block):
            continue
        target = cells + step
        inside = np.flatnonzero(periodic | ((target >= 0) & (target < sides)).all(axis=1))
        ends = np.ravel_multi_index(tuple(target[inside].T), sides, mode="wrap")
        parts.append(from_edges(len(cells), inside, ends, max(1, block) ** (len(sides) - moves)))
    return sum(parts[1:], parts[0])


def mesh(rng: Generator, ranks: int, dimensions: int, sort: bool = False) -> Graph:
    """Voronoi parts of uneven size; a weight is about the area that two parts share."""
    centres = rng.random((ranks, dimensions)) ** 1.3
    if sort:
        centres = centres[cKDTree(centres, leafsize=1).indices]  # As recursive bisection numbers.
    probes = rng.random((40 * ranks, dimensions)) ** 1.3
    nearest = cKDTree(centres).query(probes, k=2)[1]
    return from_edges(ranks, nearest[:, 0], nearest[:, 1], 1)


def skewed(rng: Generator, graph: Graph, sigma: float) -> Graph:
    """With log-normal weights, which span orders of magnitude as measured traffic does."""
    edges = sparse.tril(graph).tocoo()
    weights = np.ceil(100 * edges.data * rng.lognormal(0, sigma, edges.nnz)).astype(int)
    return from_edges(graph.shape[0], edges.row, edges.col, weights)


def tight_groups(rng: Generator, ranks: int, dimensions: int) -> Graph:
    """Groups of 2 to 9 ranks that talk far more among themselves than to the groups nearby."""
    group = np.repeat(np.arange(ranks), rng.integers(2, 10, ranks))[:ranks]
    places = rng.random((ranks, dimensions))[group] + 0.02 * rng.random((ranks, dimensions))
    near = cKDTree(places).query(places, k=16)[1]
    own = np.arange(ranks)[:, None]
    weights = rng.integers(10, 100, near.shape) * np.where(group[own] == group[near], 30, 1)
    return shuffled(rng, from_edges(ranks, own, near, weights))


def heavy_faces(rng: Generator, sides: Sequence[int]) -> Graph:
    """A grid's faces, of uneven weight, among many light edges that reach further."""
    faces = skewed(rng, grid(sides), 1.0) * 100
    cells = np.indices(sides).reshape(len(sides), -1).T
    own = np.repeat(np.arange(len(cells)), 15)
    targets = cells[own] + rng.normal(0, 2, (len(own), len(sides))).round().astype(int)
    ends = np.ravel_multi_index(tuple(targets.T), sides, mode="clip")
    return faces + from_edges(len(cells), own, ends, rng.integers(1, 500, len(own)))


def hubs(rng: Generator, ranks: int) -> Graph:
    ends = (ranks * rng.random((2, 5 * ranks)) ** 3).astype(int)
    return shuffled(rng, from_edges(ranks, ends[0], ends[1], rng.integers(1, 50, 5 * ranks)))


def all_to_all_lines(rows: int, columns: int) -> Graph:
    u, v = np.triu_indices(rows * columns, 1)
    weight = rows * (u // columns == v // columns) + columns * (u % columns == v % columns)
    return from_edges(rows * columns, u, v, weight)


def halo_and_rings(rng: Generator, ranks: int, rings: int) -> Graph:
    """A ring in launch order, and rings through partners that are drawn anew for each run."""
    orders = [np.arange(ranks)] + [rng.permutation(ranks) for _ in range(rings)]
    weights = np.array([1000] + [2000 // rings] * rings)[:, None]
    return from_edges(ranks, np.array(orders), np.roll(orders, 1, axis=1), weights)


def mapping_cases(rng: Generator) -> dict[str, tuple[Graph, tuple[int, int, int]]]:
    """Graphs of many kinds, each with its nodes, sockets and ranks a socket."""
    return {
        "2-D grid, shuffled": (shuffled(rng, grid((48, 36))), (24, 2, 36)),
        "2-D grid, prime side": (grid((29, 40)), (29, 2, 20)),
        "3-D torus": (grid((16, 12, 12), True), (36, 2, 32)),
        "3-D grid, irregular weights": (reweighted(rng, grid((12,) * 3)), (27, 2, 32)),
        "27-point halo": (grid((12, 10, 8), block=12), (20, 2, 24)),
        "2-D mesh": (mesh(rng, 3072, 2), (32, 2, 48)),
        "2-D mesh, sorted": (mesh(rng, 560, 2, True), (10, 2, 28)),
        "3-D mesh": (mesh(rng, 1536, 3), (48, 2, 16)),
        "3-D mesh, sorted": (mesh(rng, 4096, 3, True), (32, 4, 32)),
        "hubs": (hubs(rng, 768), (12, 2, 32)),
        "pencil FFT": (all_to_all_lines(20, 24), (12, 2, 20)),
        "3-D mesh, skewed": (skewed(rng, mesh(rng, 1280, 3), 2.0), (20, 2, 32)),
        "tight groups": (tight_groups(rng, 1152, 3), (24, 2, 24)),
        "heavy faces": (heavy_faces(rng, (12, 10, 8)), (15, 2, 32)),
    }


def write_matrix_market(path: str, graph: Graph) -> str:
    lower = sparse.tril(graph).tocoo()
    ranks = graph.shape[0]
    banner = f"%%MatrixMarket matrix coordinate integer symmetric\n{ranks} {ranks} {lower.nnz}"
    entries = np.column_stack([lower.row + 1, lower.col + 1, lower.data])
    np.savetxt(path, entries, fmt="%d", header=banner, comments="")
    return path


def arcs_by_rank(graph: Graph) -> list[list[tuple[int, int]]]:
    rows = zip(graph.indptr, graph.indptr[1:])
    return [list(zip(graph.indices[a:b], graph.data[a:b])) for a, b in rows]


def write_scotch(path: str, graph: Graph) -> None:
    rows = [f"{len(a)} " + " ".join(f"{w} {to}" for to, w in a) for a in arcs_by_rank(graph)]
    Path(path).write_text(f"0\n{graph.shape[0]} {graph.nnz}\n0 010\n" + "\n".join(rows) + "\n")


def write_metis(path: str, graph: Graph) -> None:
    rows = [" ".join(f"{to + 1} {w}" for to, w in arcs) for arcs in arcs_by_rank(graph)]
    Path(path).write_text(f"{graph.shape[0]} {graph.nnz // 2} 1\n" + "\n".join(rows) + "\n")


def scotch_gmap(graph: Graph, levels: Sequence[tuple[int, int]]) -> tuple[list[int], Run]:
    """Scotch's own mapper at exact balance. `levels` are branchings with their added distances."""
    write_scotch("g.grf", graph)
    levels = [level for level in levels if level[0] > 1]
    Path("m.tgt").write_text(f"tleaf {len(levels)} " + " ".join(f"{n} {d}" for n, d in levels))
    command = ("scotch_gmap", "-b0", "-cb", "-Cd", "g.grf", "m.tgt", "g.map")
    spent = run(*command, env={"SCOTCH_PTHREAD_NUMBER": "1"})
    pairs = np.loadtxt("g.map", skiprows=1, dtype=int)
    return exact_slots(pairs[np.argsort(pairs[:, 0]), 1], 1), spent


def pt_scotch(graph: Graph, nodes: int, processes: int) -> tuple[list[int], Run]:
    """PT-Scotch's division into nodes, at its strictest balance."""
    write_scotch("g.grf", graph)
    launch = ("mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", processes)
    command = ("dgpart", nodes, "g.grf", "g.map", "-b0", "-cb")
    spent = run(*launch, *command, env={"SCOTCH_PTHREAD_NUMBER": "1"})
    pairs = np.loadtxt("g.map", skiprows=1, dtype=int)
    return exact_slots(pairs[np.argsort(pairs[:, 0]), 1], graph.shape[0] // nodes), spent


def metis(graph: Graph, shape: Sequence[int]) -> tuple[list[int], Run]:
    """METIS's recursive bisection into sockets, which it numbers depth first."""
    write_metis("g.graph", graph)
    sockets = math.prod(shape[:2])
    spent = run("gpmetis", "-ptype=rb", "-ufactor=1", "-ncuts=10", "g.graph", sockets)
    return exact_slots(np.loadtxt(f"g.graph.part.{sockets}", dtype=int), shape[2]), spent


def exact_slots(parts: Any, size: int) -> list[int]:
    """Slots for a peer's parts. Ranks that do not fit their part take the slots left over."""
    free = [list(range(first, first + size)) for first in range(0, len(parts), size)]
    slots = [free[part].pop() if free[part] else -1 for part in parts]
    left_over = (slot for part in free for slot in part)
    return [slot if slot >= 0 else next(left_over) for slot in slots]
