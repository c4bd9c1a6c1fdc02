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
REORDER = BUILD / "lib/libtoporank_reorder.so"
PRETEND = BUILD / "testbed/pretend-mpiexec"
CLUSTER = BUILD / "testbed/cluster"
EXAMPLES = BUILD / "examples"
PROGRAMS = BUILD / "tests"
TALK = PROGRAMS / "talk"
HABITS = PROGRAMS / "habits"
LIFETIME = PROGRAMS / "lifetime"

FAMILY, MPIEXEC, MPICC = re.findall(r"='?([^'\n]*)", (BUILD / "testbed/mpi.env").read_text())
IS_DEBIANS_MPI = MPIEXEC.startswith("/usr/bin/")
IS_SANITIZED = "TOPORANK_SANITIZE:STRING=OFF" not in (BUILD / "CMakeCache.txt").read_text()
SANITIZER_FLAGS = ["-fsanitize=address,undefined", "-Wl,--no-as-needed,-lstdc++"] * IS_SANITIZED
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


def placing(*command, flags=(), **options):
    return toporank("place", *flags, "--", PRETEND, *command, **options)


def own_lines(done):
    return [line for line in done.stderr.splitlines() if line.startswith("toporank:")]


def own_line(done):
    (line,) = own_lines(done)
    return line.removeprefix("toporank: ")


def ranks_of(done):
    """What tests/programs/talk has printed, by rank."""
    rows = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in done.stdout.splitlines()]
    rows = sorted((row for row in rows if "rank" in row), key=lambda row: int(row["rank"]))
    assert [int(row["rank"]) for row in rows] == list(range(len(rows))) and rows
    return rows


def column(done, name):
    return [row[name] for row in ranks_of(done)]


def pairs_share_hosts(done):
    """Whether each rank of the pattern "across" is beside its partner."""
    hosts = column(done, "host")
    return hosts[: len(hosts) // 2] == hosts[len(hosts) // 2 :]


def transcript(done):
    """What one of the programs tests/programs/world.* has printed."""
    # Open MPI hands Fortran's delete callbacks a handle from stray memory, with or without us.
    return sorted(re.sub("(deleted from the world) [TF]", r"\1", done.stdout).splitlines())


def across(ranks):
    """The flags that give the pattern "across" as a graph."""
    edges = [(rank, (rank + ranks // 2) % ranks, 1000) for rank in range(ranks)]
    return "--graph", write_edges("across.csv", edges)


def built(program):
    if "fortran" in program.name and not program.exists():
        pytest.skip("this MPI has no modules for the Fortran compiler")
    return program


def python():
    # Debian's mpi4py is for Open MPI, so scripts/test fetches one for MPICH. An MPI from elsewhere
    # may bring its own.
    debians = sys.executable if FAMILY == "openmpi" else BUILD / "mpi4py/bin/python"
    found = debians if IS_DEBIANS_MPI else Path(MPIEXEC).with_name("python")
    if not Path(found).exists() or IS_SANITIZED:
        pytest.skip("there is no mpi4py for this build")
    return found


def caller(name):
    """The command of a test program, or with a name that ends in .py, of a script."""
    if name.endswith(".py"):
        return [python(), "-m", "mpi4py", ROOT / "tests/programs" / name]
    return [built(PROGRAMS / name)]


def write(name, text):
    Path(name).write_text(text)
    return name


def write_edges(name, edges):
    return write(name, "src,dst,bytes\n" + "".join(f"{u},{v},{w}\n" for u, v, w in edges))


def assert_four_ranks_reordered(done):
    assert done.stdout.count("same node") == 4
    assert "role 0: process 0 on node A, neighbour 2, heard 2" in done.stdout


def advice_for_two_hosts(format, where, is_bound):
    """The launch line for tests/programs/where on node1 and node2, and what that must print."""
    cpus = sorted(os.sched_getaffinity(0))
    if is_bound and (cpus[:2] != [0, 1] or len(cpus) > 8):
        pytest.skip("needs the CPUs 0 and 1, and at most eight")
    machine = ("--hosts", "node1:2,node2:2", *("--node", "this") * is_bound)
    advice = as_json("map", *across(4), *machine, "--format", format, "--program", where)
    stored = json.loads(Path(advice["files"][-1]).read_text())
    nodes = stored["ranks"]["node"]
    assert nodes[:2] == nodes[2:]
    expected = []
    for rank, (node, listed) in enumerate(zip(nodes, stored["ranks"]["cpus"])):
        ranges = [[int(end) for end in each.split("-")] for each in listed.split(",") if each]
        bound = [cpu for each in ranges for cpu in range(each[0], each[-1] + 1)] or cpus
        mask = sum(1 << cpu for cpu in bound if cpu < 8)
        expected.append(f"{rank} {stored['nodes'][node]['host']} {nodes.index(node)} 2 {mask}")
    return advice["launch"], expected


def on_slurm(script, env=None):
    """Runs a shell script beside a real Slurm with six nodes."""
    root = BUILD / "slurm"
    if FAMILY != "openmpi" or not IS_DEBIANS_MPI or not root.exists():
        pytest.skip("Slurm's PMIx needs Debian's Open MPI; MPI=openmpi scripts/test unpacks Slurm")
    if subprocess.run([CLUSTER, "with", "1", "1gbit", "true"], timeout=60).returncode == 77:
        pytest.skip("network namespaces are not permitted here")
    slurm = (CLUSTER.with_name("slurm"), root, 6)
    return run(CLUSTER, "with", 6, "1gbit", *slurm, "sh", "-c", script, timeout=400, env=env)
