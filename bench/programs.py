"""Debian's builds of real MPI programs, each with a small input and a way to read its result."""

from __future__ import annotations

import gzip
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import run

HERE = Path(__file__).resolve().parent
FOAM_CASE = "/usr/share/doc/openfoam-examples/examples/incompressible/simpleFoam/pitzDaily"
PETSC_EXAMPLE = "/usr/share/petsc/3.18/share/petsc/examples/src/ksp/ksp/tutorials/ex45.c"
LAMMPS_EXAMPLE = "/usr/share/lammps/examples/balance/in.balance.neigh.rcb"

WATER_TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
"""
WATER_SETTINGS = """integrator=md dt=0.001 nsteps=40 coulombtype=PME rcoulomb=0.9 rvdw=0.9
gen-vel=yes gen-temp=300 gen-seed=1 nstenergy=40 nstcalcenergy=40 nstlog=40"""
FOAM_DECOMPOSITION = """FoamFile {
version 2.0; format ascii; class dictionary; object decomposeParDict; }
numberOfSubdomains 32; method simple; coeffs { n (8 4 1); }
"""
SILICON = """&control calculation='scf', pseudo_dir='/usr/share/espresso/pseudo', disk_io='none' /
&system ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=30 /
&electrons electron_maxstep=1, scf_must_converge=.false. /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
2 2 2 1 1 1
"""


def prepare_gromacs() -> None:
    Path("topol.top").write_text(WATER_TOPOLOGY)
    Path("md.mdp").write_text("\n".join(WATER_SETTINGS.split()) + "\n")
    run(*"gmx solvate -cs spc216.gro -box 5 5 5 -o conf.gro -p topol.top".split())
    run(*"gmx grompp -f md.mdp -c conf.gro -p topol.top -o topol.tpr -maxwarn 2".split())


def prepare_openfoam() -> None:
    os.environ["WM_PROJECT_DIR"] = "/usr/share/openfoam"
    shutil.copytree(FOAM_CASE, ".", dirs_exist_ok=True)
    for packed in Path().rglob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    control = Path("system/controlDict")
    settings = "endTime 2; writeInterval 1000; runTimeModifiable false;\n"
    control.write_text(re.sub(".*includeFunc.*", "", control.read_text()) + settings)
    Path("system/decomposeParDict").write_text(FOAM_DECOMPOSITION)
    run("blockMesh")
    run("decomposePar")


def prepare_petsc() -> None:
    flags = run("pkg-config", "--cflags", "--libs", "petsc").out.split()
    run("mpicc.openmpi", "-O2", PETSC_EXAMPLE, "-o", "ex45", *flags, "-lm")


def prepare_lammps() -> None:
    script = re.sub(r"(?m)^run\s.*", "", Path(LAMMPS_EXAMPLE).read_text())
    Path("in.lj").write_text(script + 'run 50\nprint "result $(pe:%.10g) $(ke:%.10g)"\n')


def prepare_hpcc() -> None:
    run("cc", "-shared", "-fPIC", HERE / "fixed_time.c", "-o", "fixed_time.so")
    settings = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    settings = re.sub(r"(?m)^1000( +Ns)", r"400\1", settings)
    Path("hpccinf.txt").write_text(re.sub(r"(?m)^2( +Qs)", r"4\1", settings))


def hpcc_result(_: str) -> object:
    report = Path("hpccoutf.txt")
    found = re.findall("(?m)^(?:Success|HPL_RnormI|MPIFFT_maxErr)=.*", report.read_text())
    report.unlink()
    return found


def printed(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.MULTILINE).findall


@dataclass(frozen=True)
class Program:
    name: str
    shapes: tuple[tuple[int, int], ...]  # Nodes, and ranks on each.
    command: str
    result: Callable[[str], object] = printed("^result .*")
    prepare: Callable[[], object] = lambda: None


OF_16, OF_24, OF_32 = ((4, 4), (2, 8)), ((4, 6), (6, 4)), ((4, 8), (8, 4))
PROGRAMS = [
    Program(
        "GROMACS",
        OF_32,
        "gmx_mpi mdrun -ntomp 1 -dlb no -notunepme -reprod -pin off -noconfout -nobackup",
        lambda _: Path("ener.edr").read_bytes(),
        prepare_gromacs,
    ),
    Program(
        "OpenFOAM",
        OF_32,
        "-x WM_PROJECT_DIR simpleFoam -parallel",
        printed(".*Final residual.*"),
        prepare_openfoam,
    ),
    Program(
        "PETSc",
        OF_32,
        "./ex45 -da_grid_x 96 -da_grid_y 96 -da_grid_z 96"
        " -ksp_type cg -pc_type jacobi -ksp_max_it 50",
        printed("^Residual norm.*"),
        prepare_petsc,
    ),
    Program("LAMMPS", OF_24, "lmp -in in.lj -log none", prepare=prepare_lammps),
    # With threads, its partitioner crashes now and then, also without toporank.
    Program(
        "dolfinx", OF_16, f"-x SCOTCH_PTHREAD_NUMBER=1 {sys.executable} {HERE}/poisson_user.py"
    ),
    Program(
        "Quantum ESPRESSO",
        OF_16,
        "pw.x -in si.in",
        printed(".*total energy +=.*"),
        lambda: Path("si.in").write_text(SILICON),
    ),
    Program(
        "hpcc",
        ((2, 4), (4, 2)),
        "-x ROUND={round} -x LD_PRELOAD=./fixed_time.so hpcc",
        hpcc_result,
        prepare_hpcc,
    ),
    Program("mpi4py-fft", OF_16, f"{sys.executable} {HERE}/fft_user.py"),
]
