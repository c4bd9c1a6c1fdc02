"""The instructions that the drop-in adds to MPI's calls, by callgrind."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from common import BUILD, PRETEND, header, main, row, run

CALLS = {
    "exchange": "Irecv, Isend and Waitall",
    "strided": "The same with a derived type, on a duplicate",
    "put": "Put",
    "allreduce": "Allreduce",
    "bcast": "Bcast",
    "barrier": "Barrier",
    "allgather": "Allgather",
    "alltoall": "Alltoall",
}
ROUNDS = 200
WATCHED = {"LD_PRELOAD": str(BUILD / "lib/libtoporank_pmpi.so")}
PLACED = WATCHED | {"TOPORANK_GRID": "2x2", "TOPORANK_WEIGHTS": "9,1"}
# Only rank 0 is slowed by callgrind. It also does the most, as it counts the collectives.
ON_RANK_0 = '[ "$PMI_RANK$OMPI_COMM_WORLD_RANK" = 0 ] || shift 6; exec "$@"'
CALLGRIND = """valgrind --tool=callgrind --callgrind-out-file=counts --compress-strings=no
--collect-atstart=no --toggle-collect=call_repeatedly""".split()


def instructions(env: dict[str, str], *arguments: object) -> int:
    """Those that ran in toporank's own libraries, and in what these call outside MPI's call."""
    program = (BUILD / "bench/counted_calls", *arguments)
    run(PRETEND, "2,2", "sh", "-c", ON_RANK_0, "sh", *CALLGRIND, *program, env=env)
    total, is_ours, is_call, callee = 0, False, False, ""
    for line in Path("counts").read_text().splitlines():
        if line.startswith("ob="):
            is_ours = bool(re.search("libtoporank_|/backend-", line))
        elif line.startswith("cfn="):
            callee = line
        elif line.startswith("calls="):
            is_call = True
        elif cost := re.fullmatch(r"[-+*\d]+ (\d+)", line):
            is_helper = re.search("_size|_commutative|_attr|_tls_|mutex", callee)
            total += int(cost[1]) if is_ours and (not is_call or is_helper) else 0
            is_call = False
    return total


def per_call(env: dict[str, str], kind: str, *threads: str) -> int:
    """The first calls bind symbols and fill caches, which the difference leaves out."""
    few, many = (instructions(env, kind, ROUNDS * times, *threads) for times in (1, 2))
    return round((many - few) / ROUNDS)


def benchmark(arguments: argparse.Namespace) -> None:
    header("Calls", "Watched", "Watched, MPI_THREAD_MULTIPLE", "Placed")
    for kind, name in CALLS.items():
        if arguments.only in kind:
            placed = per_call(PLACED | {"TOPORANK_PROFILE": "none"}, kind)
            row(name, per_call(WATCHED, kind), per_call(WATCHED, kind, "threads"), placed)


main(benchmark)
