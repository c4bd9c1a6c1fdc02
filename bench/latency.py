"""What the drop-in adds to shared-memory ping-pong latency."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from statistics import median

from common import BUILD, TOPORANK, figures, header, main, row, run

# Two ranks play. A third lets ranks move, and its pretend host makes that worth it.
GRAPH = "src,dst,bytes\n0,2,1000\n"


def benchmark(_: argparse.Namespace) -> None:
    Path("pair.csv").write_text(GRAPH)
    # The test bed's launcher has MPI yield its core, which would hide what a wrapper costs.
    mpiexec = re.findall("'(.*)'", (BUILD / "testbed/mpi.env").read_text())[0]
    hosts = ("-launcher", "fork", "-hosts", "127.0.0.11:2,127.0.0.12:1", "-n", 3)
    header("Drop-in", "MPI alone, ns", "Change", "Range of 7 runs")
    for name, prefix, partner, says in (
        ("not loaded", (), 1, ""),
        ("counting", (TOPORANK, "run", "--profile", "counting", "--"), 1, "learnt"),
        ("placed and counting", (TOPORANK, "run", "--graph", "pair.csv", "--"), 2, "placed"),
    ):
        launch = (*prefix, mpiexec, *hosts, BUILD / "bench/ping_pong", partner)
        runs = [run(*launch, env={"UCX_TLS": "self,sm"}) for _ in range(7)]
        assert all(says in done.err for done in runs)
        changes = sorted(float(figures(done.out)["ratio"]) - 1 for done in runs)
        plain = median(float(figures(done.out)["nanoseconds"]) for done in runs)
        row(
            name,
            f"{plain:.0f}",
            f"{median(changes):+.1%}",
            f"{changes[0]:+.1%} to {changes[-1]:+.1%}",
        )


main(benchmark)
