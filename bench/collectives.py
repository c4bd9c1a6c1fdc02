"""The model of each collective beside the bytes that MPI really puts on the wire."""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

# tests/system/test_collectives.py imports this file, and does without what `common` needs.
BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[1] / "build")).resolve()
TOPORANK = BUILD / "bin/toporank"
CLUSTER = BUILD / "testbed/cluster"
IS_MPICH = "mpi_family=mpich" in (BUILD / "testbed/mpi.env").read_text().replace("'", "")

HOSTS, RANKS_A_HOST = 4, 4
RANKS = HOSTS * RANKS_A_HOST
FRAME_BYTES = 66  # Ethernet's, IP's and TCP's headers.
KINDS = """barrier bcast reduce allreduce scan exscan reduce_scatter reduce_scatter_block allgather
allgatherv gather gatherv scatter scatterv alltoall alltoallv""".split()
ROOTED = "bcast reduce gather gatherv scatter scatterv".split()
REDUCTIONS = "reduce allreduce scan exscan reduce_scatter reduce_scatter_block".split()

Group = tuple[int, ...]


def scattered(group: Group, seed: int = 1) -> Group:
    """Rank 0 stays, as in a placed job."""
    return (group[0], *random.Random(seed).sample(group[1:], len(group) - 1))


WORLD: Group = tuple(range(RANKS))
UNEVEN: Group = (0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12)


@dataclass(frozen=True)
class Case:
    kind: str
    bytes: int
    group: Group
    is_nonblocking: bool = False
    trait: str = "plain"

    @property
    def name(self) -> str:
        return "i" * self.is_nonblocking + self.kind

    @property
    def calls(self) -> int:
        return 1 if self.bytes >= 32768 else 2 if self.bytes >= 1024 else 10

    @property
    def root(self) -> int:
        return len(self.group) // 3 if self.kind in ROOTED else 0

    def __str__(self) -> str:
        words = (self.name, self.trait, self.bytes, self.calls, self.root, len(self.group))
        return " ".join(map(str, words + self.group))


@dataclass(frozen=True)
class Sent:
    """For one call."""

    on_wire: float
    payload: float  # Without the packets' headers, and so without TCP's acknowledgements.


def forms_of(kind: str, size: int, group: Group) -> list[Case]:
    traits = ["plain"] + ["noncommutative"] * (kind in REDUCTIONS)
    traits += ["in-place"] * (kind == "allreduce")
    return [Case(kind, size, group, wait, trait) for wait in (False, True) for trait in traits]


def output_of(*command: object, timeout: float) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def measure(cases: Sequence[Case], cluster: Sequence[object] = ()) -> list[Sent]:
    """Runs all cases in one launch, and records that in the folder `run`.

    `cluster` is the command that sets one up, unless this process is in one already.
    """
    Path("cases").write_text("".join(f"{case}\n" for case in cases))
    hosts = ",".join(f"node{host + 1}:{RANKS_A_HOST}" for host in range(HOSTS))
    launch = ("-hosts", hosts) if IS_MPICH else ("-H", hosts, "--bind-to", "none")
    record = (TOPORANK, "record", "--output", "run", "--")
    program = (CLUSTER, "run", *launch, "-n", RANKS, BUILD / "bench/collectives", "cases")
    lines = output_of(*cluster, *record, *program, timeout=330).splitlines()
    assert len(lines) == len(cases), lines
    counts = [[int(word) for word in line.split()] for line in lines]
    return [
        Sent(size / case.calls, (size - FRAME_BYTES * packets) / case.calls)
        for case, (size, packets) in zip(cases, counts)
    ]


def wire_bytes_of(recording: str) -> int:
    printed = output_of(TOPORANK, "score", recording, "--json", timeout=30)
    return int(json.loads(printed)["wire_bytes"])


def predict(case: Case) -> float:
    """For one call, from the last recording with this case in place of its collectives."""
    lines = Path("run/run.txt").read_text().splitlines()
    lines = [line for line in lines if not line.startswith(("group", "calls", "end"))]
    traits = ["nonblocking"] * case.is_nonblocking + [case.trait] * (case.trait != "plain")
    lines.append(f"group {' '.join(map(str, case.group))}")
    lines.append(f"calls {case.kind} {case.root} 100 {100 * case.bytes} {' '.join(traits)}")
    Path("run/run.txt").write_text("\n".join([*lines, "end\n"]))
    return wire_bytes_of("run") / 100


def compare(
    cases: Sequence[Case], cluster: Sequence[object] = ()
) -> dict[Case, tuple[float, Sent]]:
    """What is predicted and measured. All-to-alls are recorded as flows, so each runs alone."""
    alone = [case for case in cases if case.kind.startswith("alltoall")]
    together = [case for case in cases if case not in alone]
    results = {}
    for case, sent in zip(together, measure(together, cluster) if together else []):
        results[case] = predict(case), sent
    for case in alone:
        (sent,) = measure([case], cluster)
        results[case] = wire_bytes_of("run") / (case.calls + 1), sent
    return results


def benchmark(arguments: argparse.Namespace) -> None:
    sizes = (8, 2560, 65536)
    in_block = [
        case
        for kind in KINDS
        for group in (WORLD, UNEVEN)
        for size in ((0,) if kind == "barrier" else sizes)
        for case in forms_of(kind, size, group)
        if arguments.only in case.name and (group == WORLD or "alltoall" not in kind)
    ]
    seed = arguments.seed
    pairs = [(case, replace(case, group=scattered(case.group, seed))) for case in in_block]
    results = compare([case for pair in pairs for case in pair])

    errors: dict[str, list[tuple[float, float, float]]] = {}
    columns = "Predicted / measured: block", "scattered", "Scattered / block: predicted", "measured"
    header("Call", "Bytes", "Ranks", *columns)
    for block, mixed in pairs:
        (before, sent_before), (after, sent_after) = results[block], results[mixed]
        ratios = before / sent_before.on_wire, after / sent_after.on_wire
        changes = after / before, sent_after.on_wire / sent_before.on_wire
        name = block.name + f", {block.trait}" * (block.trait != "plain")
        row(name, block.bytes, len(block.group), *(f"{x:.2f}" for x in ratios + changes))
        errors.setdefault(str(max(8, block.bytes)), []).append((*ratios, changes[0] / changes[1]))

    header("Size", "Pairs", "Error in bytes: median", "largest", "In the change: median", "largest")
    for size, rows in errors.items():
        in_bytes = [abs(ratio - 1) for each in rows for ratio in each[:2]]
        in_change = [abs(each[2] - 1) for each in rows]
        figures = median(in_bytes), max(in_bytes), median(in_change), max(in_change)
        row(size, len(rows), *(f"{figure:.1%}" for figure in figures))


if __name__ == "__main__":
    from common import header, main, row

    main(benchmark)
