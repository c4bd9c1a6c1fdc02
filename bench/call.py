"""The whole MPI call beside the stock constructor, by phase, on pretend hosts."""

from __future__ import annotations

import argparse

from common import BUILD, PRETEND, figures, header, main, row, run

PHASES = "agree locate gather plan broadcast split hand_over construct".split()
COLUMNS = ["stock", "toporank", *PHASES, "mapping_cpu", "mapping_path"]


def benchmark(_: argparse.Namespace) -> None:
    header("Ranks", "Ratio", *(f"{name.replace('_', ' ')} ms" for name in COLUMNS))
    for nodes in (2, 4, 8):
        found = figures(run(PRETEND, ",".join(["8"] * nodes), BUILD / "bench/call_time").out)
        ratio = float(found["toporank"]) / float(found["stock"])
        row(8 * nodes, f"{ratio:.0f}", *(f"{1e3 * float(found[name]):.1f}" for name in COLUMNS))


main(benchmark)
