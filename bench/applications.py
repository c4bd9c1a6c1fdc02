"""Unmodified programs, run twice under `toporank run`: the bytes on the wire, and the results."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import CLUSTER, TOPORANK, header, main, row, run, wire_bytes

WATER_TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
"""
WATER_SETTINGS = """integrator=md dt=0.001 nsteps=40 coulombtype=PME rcoulomb=0.9 rvdw=0.9
gen-vel=yes gen-temp=300 gen-seed=1 nstenergy=40 nstcalcenergy=40 nstlog=40"""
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


@dataclass(frozen=True)
class Program:
    name: str
    ranks_per_node: int
    command: str
    result: Callable[[str], object] = re.compile("^result .*", re.MULTILINE).findall


PROGRAMS = [
    Program(
        "GROMACS",
        8,
        "gmx_mpi mdrun -ntomp 1 -dlb no -notunepme -reprod -pin off -noconfout",
        lambda _: Path("ener.edr").read_bytes(),
    ),
    Program("LAMMPS", 4, "lmp -in melt.in -log none"),
    Program("mpi4py-fft", 4, f"{sys.executable} {Path(__file__).resolve().parent}/fft_user.py"),
]


def write_inputs() -> None:
    Path("melt.in").write_text(MELT)
    Path("topol.top").write_text(WATER_TOPOLOGY)
    Path("md.mdp").write_text("\n".join(WATER_SETTINGS.split()) + "\n")
    run(*"gmx solvate -cs spc216.gro -box 5 5 5 -o conf.gro -p topol.top".split())
    run(*"gmx grompp -f md.mdp -c conf.gro -p topol.top -o topol.tpr -maxwarn 2".split())


def launch(program: Program, mapping: str) -> tuple[float, object, str]:
    """The megabytes on the wire, the program's result, and toporank's verdict."""
    hosts = ",".join(f"node{i}:{program.ranks_per_node}" for i in range(1, 5))
    launcher = (CLUSTER, "run", "-H", hosts, "--bind-to", "none", "--map-by", mapping)
    before = wire_bytes()
    done = run(TOPORANK, "run", "--profile", mapping, "--", *launcher, *program.command.split())
    verdict = re.findall("toporank: (learnt|placed|left alone: .*)", done.err)[-1]
    return (wire_bytes() - before) / 1e6, program.result(done.out), verdict


def benchmark(_: argparse.Namespace) -> None:
    write_inputs()
    header("Program", "Nodes x ranks", "Launch", "Second run", "Wire MB", "Change", "Same result")
    for program in PROGRAMS:
        for order, mapping in (("block", "slot"), ("round-robin", "node")):
            before, result, _verdict = launch(program, mapping)
            after, again, verdict = launch(program, mapping)
            row(
                program.name,
                f"4 x {program.ranks_per_node}",
                order,
                verdict,
                f"{before:.1f} -> {after:.1f}",
                f"{after / before - 1:+.0%}",
                "yes" if result and result == again else "NO",
            )


main(benchmark)
