import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
TOPORANK = BUILD / "bin/toporank"
DROP_IN = BUILD / "lib/libtoporank_pmpi.so"
PRETEND = BUILD / "testbed/pretend-mpiexec"
CLUSTER = BUILD / "testbed/cluster"
EXAMPLES = BUILD / "examples"
PROGRAMS = BUILD / "tests"

FAMILY, MPIEXEC = re.findall(r"='?([^'\n]*)", (BUILD / "testbed/mpi.env").read_text())
IS_DEBIANS_MPI = MPIEXEC.startswith("/usr/bin/")
HOSTS = [f"127.0.0.{11 + i}" for i in range(8)]
FOUR_RANKS = "%%MatrixMarket matrix coordinate integer symmetric\n4 4 2\n3 1 5\n4 2 5\n"


def run(*command, status=0, env=None, timeout=150, **options):
    """`status` is the expected exit status, or None for any failure that is not a time-out."""
    ours = ("TOPORANK_", "SLURM_", "PBS_", "LSB_")
    base = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(
        [str(word) for word in command],
        env=base | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    expected = done.returncode not in (0, 124) if status is None else done.returncode == status
    assert expected, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def toporank(*arguments, **options):
    return run(TOPORANK, *arguments, **options)


def as_json(*arguments, **options):
    return json.loads(toporank(*arguments, "--json", **options).stdout)


def preloaded(*command, flags=(), **options):
    return toporank("run", *flags, "--", PRETEND, *command, **options)


def own_lines(done):
    return [line for line in done.stderr.splitlines() if line.startswith("toporank:")]


def built(program):
    if "fortran" in program.name and not program.exists():
        pytest.skip("this MPI has no modules for the Fortran compiler")
    return program


def caller(name):
    """The command of a program that takes a shape, in one of the languages."""
    if name != "python":
        return [built(PROGRAMS / name)]
    # Debian's mpi4py is built for Open MPI; an MPI from elsewhere may bring its own.
    python = sys.executable if IS_DEBIANS_MPI else Path(MPIEXEC).with_name("python")
    if (IS_DEBIANS_MPI and FAMILY != "openmpi") or not Path(python).exists():
        pytest.skip("there is no mpi4py for this MPI")
    return [python, "-m", "mpi4py", ROOT / "tests/programs/caller.py"]


def write(name, text):
    Path(name).write_text(text)
    return name


def write_edges(name, edges):
    return write(name, "src,dst,bytes\n" + "".join(f"{u},{v},{w}\n" for u, v, w in edges))


def assert_four_ranks_reordered(done):
    assert done.stdout.count("same node") == 4
    assert "role 0: process 0 on node A, neighbour 2, heard 2" in done.stdout
