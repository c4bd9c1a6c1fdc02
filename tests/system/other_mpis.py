"""One build under MPIs that it was not built with. scripts/test-other-mpis runs this."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import (
    CLUSTER,
    REORDER,
    ROOT,
    TOPORANK,
    across,
    advice_for_two_hosts,
    as_json,
    assert_four_ranks_reordered,
    own_line,
    pairs_share_hosts,
    run,
    transcript,
    write,
)

PREFIXES = Path(os.environ["MPI_PREFIXES"])
MPICH, OPEN_MPI, INTEL = (PREFIXES / name for name in ("mpich5", "openmpi5", "impi"))
OLD_MPICH = PREFIXES / "mpich412"
SOURCES = ROOT / "tests/programs"
# MPICH 5 over UCX hangs between hosts on MPI_ANY_SOURCE.
OVER_TCP = {"MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "eth0"}
HYDRA = f"-launcher rsh -launcher-exec {CLUSTER} -localhost 10.77.0.254 -hosts node1:2,node2:2"
PRRTE = (
    f"--allow-run-as-root --prtemca plm_ssh_agent {CLUSTER} --prtemca plm_ssh_no_tree_spawn 1"
    " --mca pml ob1 --mca btl self,sm,tcp --mca coll ^han --mca mpi_yield_when_idle 1"
    " --bind-to none -H node1:2,node2:2"
)
INTEL_HYDRA = "-bootstrap rsh -bootstrap-exec ./rsh -iface br0 -hosts node1,node2 -ppn 2"
INTEL_RSH = f'#!/bin/sh\nwhile [ "${{1#-}}" != "$1" ]; do shift; done\nexec {CLUSTER} "$@"\n'
INTEL_ENVIRONMENT = OVER_TCP | {
    "I_MPI_ROOT": str(INTEL),
    "LD_LIBRARY_PATH": f"{INTEL}/lib",
    "FI_PROVIDER_PATH": f"{INTEL}/lib",
    "I_MPI_PIN": "0",
}


@dataclass
class Mpi:
    prefix: Path
    c_flags: str
    fortran_flags: str
    launch_flags: str
    env: dict = field(default_factory=dict)

    def compile(self, source):
        flags = self.fortran_flags if source.suffix == ".F90" else self.c_flags
        if not flags:
            pytest.skip("there is no Fortran header for this MPI")
        libraries = (f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib")
        compiler = (
            ("gfortran", "-fallow-argument-mismatch") if source.suffix == ".F90" else ("gcc",)
        )
        run(*compiler, "-w", source, "-o", source.stem, *libraries, *flags.split())
        return f"./{source.stem}"

    def launch(self, *program, before=(), flags=(), per_host=2):
        Path(write("rsh", INTEL_RSH)).chmod(0o755)
        where = re.sub(r"(:|-ppn )2\b", rf"\g<1>{per_host}", self.launch_flags).split()
        launcher = (self.prefix / "bin/mpiexec", *where, *flags, "-n", 2 * per_host)
        hosts = (CLUSTER, "with", 2, "1gbit", "timeout", "-k", 5, 120)
        return run(*hosts, *before, *launcher, *program, env=self.env)


MPIS = {
    # The last release with the fault in MPI_Reduce.
    "MPICH 4.1.2": Mpi(
        OLD_MPICH,
        f"-I{OLD_MPICH}/include -lmpi",
        f"-I{OLD_MPICH}/include -lmpifort -lmpi",
        HYDRA,
        {"FI_PROVIDER": "tcp", "FI_TCP_IFACE": "eth0"},
    ),
    "MPICH 5": Mpi(
        MPICH, f"-I{MPICH}/include -lmpi", f"-I{MPICH}/include -lmpifort -lmpi", HYDRA, OVER_TCP
    ),
    "standard ABI": Mpi(MPICH, f"-DMPI_ABI -I{MPICH}/include -lmpi_abi", "", HYDRA, OVER_TCP),
    "Open MPI 5": Mpi(
        OPEN_MPI, f"-I{OPEN_MPI}/include -lmpi", f"-I{OPEN_MPI}/include -lmpi_mpifh -lmpi", PRRTE
    ),
    # Its runtime comes without headers, and has MPICH's ABI.
    "Intel MPI": Mpi(
        INTEL,
        f"-I{MPICH}/include -lmpi",
        f"-I{MPICH}/include -lmpifort -lmpi",
        INTEL_HYDRA,
        INTEL_ENVIRONMENT,
    ),
}
UNDER_TOPORANK = (TOPORANK, "place", "--")


@pytest.fixture(params=MPIS)
def mpi(request):
    return MPIS[request.param]


def test_a_job_is_learnt_and_placed(mpi):
    talk = mpi.compile(SOURCES / "talk.c")
    first, second = (mpi.launch(talk, before=UNDER_TOPORANK) for _ in range(2))
    assert own_line(first).startswith("learnt") and not pairs_share_hosts(first)
    assert own_line(second).startswith("placed") and pairs_share_hosts(second)


def test_a_reduction_is_right_where_its_first_rank_is_left_alone_on_a_node(mpi):
    habits = mpi.compile(SOURCES / "habits.c")
    for verdict in ("learnt", "placed"):
        done = mpi.launch(habits, "lone-root", before=UNDER_TOPORANK, per_host=4)
        assert done.stdout == "lone-root 4\n" and own_line(done).startswith(verdict)


def test_collectives_have_their_placed_roots_and_operands(mpi):
    before = (TOPORANK, "run", *across(8), "--")
    done = mpi.launch(mpi.compile(SOURCES / "order_free.c"), before=before, per_host=4)
    assert done.stdout == "right\n" * 8 and own_line(done).startswith("placed")


@pytest.mark.parametrize("name", ["MPICH 4.1.2", "MPICH 5", "Open MPI 5"])
def test_python_has_the_placed_rank_in_its_variables_whatever_it_did_before(name):
    mpi = MPIS[name]
    variable = "OMPI_COMM_WORLD_RANK" if name == "Open MPI 5" else "PMI_RANK"
    script = f"""import os, platform, subprocess; platform.platform(); subprocess.run(['true'])
from mpi4py import MPI
os.write(1, b'%d\\n' % (int(os.environ['{variable}']) - MPI.COMM_WORLD.rank))"""
    program = (mpi.prefix / "bin/python", write("job.py", script))
    done = mpi.launch(*program, before=(TOPORANK, "run", *across(4), "--"))
    assert done.stdout == "0\n" * 4 and own_line(done).startswith("placed")


def test_a_declared_program_is_reordered(mpi):
    program = mpi.compile(ROOT / "examples/four_ranks.c")
    assert_four_ranks_reordered(mpi.launch(program, before=("env", f"LD_PRELOAD={REORDER}")))


@pytest.mark.parametrize("source", ["world.c", "world.F90", "world.py"])
def test_the_placed_world_is_like_the_plain_one(mpi, source):
    if not source.endswith(".py"):
        program = [mpi.compile(SOURCES / source)]
    elif mpi in (MPIS["MPICH 4.1.2"], MPIS["MPICH 5"], MPIS["Open MPI 5"]):
        program = [mpi.prefix / "bin/python", "-m", "mpi4py", SOURCES / source]
    else:
        pytest.skip("there is no mpi4py for this MPI")
    placed = mpi.launch(*program, before=(TOPORANK, "run", *across(4), "--"))
    assert own_line(placed).startswith("placed")
    assert transcript(placed) == transcript(mpi.launch(*program)) != []


@pytest.mark.parametrize(
    "flags", [("-x", "LABEL=mine"), ("--mca", "mca_base_env_list", "LABEL=mine")]
)
def test_open_mpi_5_forwards_the_drop_in_beside_the_users_variables(flags):
    mpi = MPIS["Open MPI 5"]
    before = (TOPORANK, "run", "--grid", "2x2", "--stencil", "1,0=9;0,1=1", "--", "nice")
    done = mpi.launch(mpi.compile(SOURCES / "talk.c"), before=before, flags=flags)
    assert pairs_share_hosts(done) and done.stdout.count("label=mine") == 4


def test_open_mpi_5_keeps_the_list_in_a_parameter_file():
    mpi = MPIS["Open MPI 5"]
    Path(".openmpi").mkdir()
    write(".openmpi/mca-params.conf", "mca_base_env_list = LABEL=mine\n")
    before = ("env", f"HOME={Path.cwd()}", TOPORANK, "run", *across(4), "--")
    done = mpi.launch(mpi.compile(SOURCES / "talk.c"), before=before)
    assert pairs_share_hosts(done) and done.stdout.count("label=mine") == 4


@pytest.mark.parametrize(
    "name, flags",
    [
        ("Open MPI 5", "--mca mca_base_env_list LD_PRELOAD=libm.so.6"),
        ("MPICH 5", "-genvlist {}"),
        ("Intel MPI", "-genvlist {}"),
        ("Intel MPI", "-genvnone -genvlist {}"),
    ],
)
def test_the_users_own_list_of_variables_keeps_the_drop_in(name, flags):
    mpi = MPIS[name]
    talk, flags = mpi.compile(SOURCES / "talk.c"), flags.format(",".join(mpi.env)).split()
    done = mpi.launch(talk, before=(TOPORANK, "run", *across(4), "--"), flags=flags)
    assert pairs_share_hosts(done)


ADVICE_FLAGS = {
    ("MPICH 5", "hydra"): HYDRA.split(" -hosts")[0],
    ("MPICH 5", "hydra-rankmap"): HYDRA.split(" -hosts")[0],
    ("Open MPI 5", "openmpi"): PRRTE.split(" --bind-to")[0],
    ("Intel MPI", "intel"): INTEL_HYDRA.split(" -hosts")[0],
}


@pytest.mark.parametrize("is_bound", [False, True])
@pytest.mark.parametrize("name, format", ADVICE_FLAGS)
def test_the_advisors_launch_line_puts_ranks_where_it_says(name, format, is_bound):
    mpi = MPIS[name]
    Path(write("rsh", INTEL_RSH)).chmod(0o755)
    line, expected = advice_for_two_hosts(format, mpi.compile(SOURCES / "where.c"), is_bound)
    line = re.sub(
        r"mpi(exec|run)", f"{mpi.prefix}/bin/mpiexec {ADVICE_FLAGS[name, format]}", line, 1
    )
    done = run(CLUSTER, "with", 2, "1gbit", "timeout", "-k", 5, 120, "sh", "-c", line, env=mpi.env)
    assert sorted(done.stdout.splitlines()) == expected


def test_open_mpi_5_takes_the_line_for_localhost():
    mpi = MPIS["Open MPI 5"]
    machine = (
        "--hosts",
        "localhost:2",
        "--node",
        "this",
        "--program",
        mpi.compile(SOURCES / "where.c"),
    )
    line = as_json("map", "--grid", 2, *machine, "--format", "openmpi")["launch"].split()
    done = run(mpi.prefix / "bin/mpirun", "--allow-run-as-root", *line[1:])
    assert len(done.stdout.splitlines()) == 2
