"""LAMMPS and mpi4py-fft, unmodified: record, map, relaunch, and count the bytes on the wire."""

from __future__ import annotations

import argparse
import re
import shlex
import sys
from pathlib import Path

from common import CLUSTER, TOPORANK, header, main, row, run, toporank, wire_bytes

MELT = """units lj
lattice fcc 0.8442
region box block 0 16 0 16 0 16
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 1 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify delay 0 every 20 check no
fix 1 all nve
run 60
print "result $(pe:%.17g) $(ke:%.17g)"
"""
PROGRAMS = {
    "LAMMPS": ("lmp", "-in", "melt.in", "-log", "none"),
    "mpi4py-fft": (sys.executable, str(Path(__file__).with_name("fft_user.py").resolve())),
}
HOSTS = ("-H", "node1:4,node2:4,node3:4,node4:4", "-n", "16", "--bind-to", "none")


def record(folder: str, *launch: str) -> tuple[str, float]:
    before = wire_bytes()
    out = run(TOPORANK, "record", "--output", folder, "--", CLUSTER, "run", *launch).out
    return re.findall("^result .*", out, re.MULTILINE)[0], (wire_bytes() - before) / 1e6


def benchmark(_: argparse.Namespace) -> None:
    Path("melt.in").write_text(MELT)
    header(
        "Program", "Launch", "Predicted off-node MB", "Wire MB", "Landed as advised", "Same result"
    )
    for name, program in PROGRAMS.items():
        for launch, mapping in (("block", "slot"), ("round-robin", "node")):
            result, before = record("first", *HOSTS, "--map-by", mapping, *program)
            advice = toporank("map", "first", "--format", "openmpi", "--output", "advice")
            again, after = record("second", *shlex.split(advice["launch"])[1:-1], *program)
            check = toporank("check", "second", "--advice", "advice")
            row(
                name,
                launch,
                f"{advice['off_node_before'] / 1e6:.1f} -> {advice['off_node'] / 1e6:.1f}",
                f"{before:.1f} -> {after:.1f}",
                "yes" if check["as_advised"] else "NO",
                "yes" if result == again else "NO",
            )


main(benchmark)
