"""The model of each collective beside the bytes that MPI really puts on the wire."""

from __future__ import annotations

import argparse
import statistics

from common import BUILD, CLUSTER, TOPORANK, header, main, row, run, toporank, wire_bytes

KINDS = """barrier bcast reduce allreduce scan reduce_scatter allgather allgatherv gather gatherv
scatter scatterv alltoall alltoallv""".split()
SIZES = ((8, 150), (65536, 4))  # Bytes and calls.
IS_MPICH = "mpi_family=mpich" in (BUILD / "testbed/mpi.env").read_text().replace("'", "")
HOSTS = ",".join(f"node{i}:4" for i in range(1, 5))


def measure(*arguments: object) -> tuple[int, int]:
    """The bytes on the wire, and those that toporank predicts from its recording."""
    launch = ("-hosts", HOSTS) if IS_MPICH else ("-H", HOSTS, "--bind-to", "none")
    program = (BUILD / "bench/collectives", *arguments)
    before = wire_bytes()
    run(TOPORANK, "record", "--output", "run", "--", CLUSTER, "run", *launch, "-n", 16, *program)
    return wire_bytes() - before, toporank("score", "run")["wire_bytes"]


def benchmark(_: argparse.Namespace) -> None:
    start_up = measure("none", 0, 0)[0]
    header("Predicted / measured", *(f"{size} bytes" for size, _calls in SIZES))
    errors = []
    for kind in KINDS:
        ratios = []
        for size, calls in SIZES[: 1 if kind == "barrier" else None]:
            measured, predicted = measure(kind, size, calls)
            ratios.append(predicted / (measured - start_up))
        errors += [abs(ratio - 1) for ratio in ratios]
        row(kind, *(f"{ratio:.2f}" for ratio in ratios))
    print(f"\nError: median {statistics.median(errors):.0%}, most {max(errors):.0%}")


main(benchmark)
