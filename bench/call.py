"""The whole MPI call beside the stock constructor, on pretend hosts."""

from __future__ import annotations

import argparse

from common import BUILD, PRETEND, figures, header, main, row, run

CALLS = ["first", "changed", "repeated"]


def benchmark(_: argparse.Namespace) -> None:
    header("Ranks", "Stock ms", *(f"{call} / stock" for call in CALLS), "Mapping ms")
    for nodes in (2, 4, 8):
        found = figures(run(PRETEND, ",".join(["8"] * nodes), BUILD / "bench/call_time").out)
        stock = float(found["stock"])
        ratios = (f"{float(found[call]) / stock:.1f}" for call in CALLS)
        row(8 * nodes, f"{1e3 * stock:.1f}", *ratios, f"{1e3 * float(found['mapping_cpu']):.1f}")


main(benchmark)
