"""A placed world cannot be told from a launch in that order."""

import re
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    FAMILY,
    HABITS,
    IS_SANITIZED,
    MPICC,
    PRETEND,
    PROGRAMS,
    REORDER,
    ROOT,
    TALK,
    across,
    caller,
    column,
    own_line,
    own_lines,
    pairs_share_hosts,
    placing,
    preloaded,
    python,
    run,
    transcript,
)

WORLDS = [
    "world",
    "world.py",
    *(f"fortran_world_{b}" for b in ("MPIF_H", "USE_MPI", "USE_MPI_F08")),
]


def assert_same_when_placed(*command, verdict="placed", hosts="2,2"):
    plain = run(PRETEND, hosts, *command)
    placed = preloaded(hosts, *command, flags=across(4))
    assert own_lines(placed)[-1].startswith(f"toporank: {verdict}")
    assert transcript(placed) == transcript(plain) and len(transcript(plain)) >= 2
    return placed


@pytest.mark.parametrize("name", WORLDS)
def test_every_language_sees_the_same_world(name):
    printed = assert_same_when_placed(*caller(name)).stdout
    assert re.search(r"copied from the world\W*(1|T)", printed)
    if FAMILY == "mpich":
        assert re.search(r"deleted.* (1|T)", printed)
    if name == "world":
        assert Path("ordered.dat").read_text() == "abcd"


@pytest.mark.skipif(FAMILY != "openmpi", reason="world.c spawns only under Open MPI")
def test_children_see_their_parents_in_the_placed_order():
    launch = ("-H", "127.0.0.11:2,127.0.0.12:4", "--bind-to", "none", "-n", 4)
    assert_same_when_placed(*launch, PROGRAMS / "world", "spawn", hosts="--raw")


@pytest.mark.skipif(IS_SANITIZED, reason="the program is built without the sanitizer")
def test_the_cxx_bindings_are_placed_unless_they_have_callbacks():
    mpicxx = MPICC.replace("mpicc", "mpicxx")
    if not re.search(r"-lmpi\w*cxx", run(mpicxx, "-show").stdout):
        pytest.skip("this MPI has no C++ bindings")
    source = ROOT / "tests/programs/world_bindings.cpp"
    for definition, verdict in (("PLAIN", "placed"), ("WITH_CALLBACK", "left alone")):
        run(mpicxx, "-w", f"-D{definition}", source, "-o", definition)
        assert_same_when_placed(f"./{definition}", verdict=verdict)


def test_threads_count_and_send_in_the_placed_world():
    done = assert_same_when_placed(PROGRAMS / "traffic", "threads")
    assert "90.4 kB -> 181 kB" in own_line(done)


def test_every_way_of_sending_works_in_the_placed_world():
    assert_same_when_placed(PROGRAMS / "traffic")


@pytest.mark.parametrize("ours_first", [True, False])
def test_another_profiler_sees_each_call_once(ours_first):
    libraries = [DROP_IN, PROGRAMS / "libcounting_profiler.so"][:: 1 if ours_first else -1]
    env = {"LD_PRELOAD": ":".join(map(str, libraries)), "TOPORANK_GRAPH": across(4)[1]}
    done = run(PRETEND, "2,2", PROGRAMS / "callers", "adopts", env=env)
    assert done.stderr.count("profiler saw 1 1 2") == 4 and "placed" in own_lines(done)[-1]
    assert sorted(re.findall(r"part (\d) heard (\d)", done.stdout)) == [
        (str(rank), str((rank - 1) % 4)) for rank in range(4)
    ]


def test_a_profiler_that_goes_round_the_wrappers_has_the_job_left_alone():
    env = {"LD_PRELOAD": str(PROGRAMS / "libguest_BYPASS.so")}
    done = preloaded("2,2", PROGRAMS / "world", flags=across(4), env=env)
    assert "left alone: libguest_BYPASS.so has MPI_Comm_rank" in own_line(done)


@pytest.mark.skipif(IS_SANITIZED, reason="ASan does not allow RTLD_DEEPBIND")
def test_code_that_goes_round_the_preload_sees_the_placed_world_too():
    source = ROOT / "tests/programs/round_the_preload.c"
    for name in ("early", "late"):
        run(MPICC, "-shared", "-fPIC", "-Wl,-z,now", source, "-o", f"{name}.so")
    run(MPICC, "-fPIC", source, "-o", "program", "-ldl")
    printed = assert_same_when_placed("./program").stdout
    assert sorted(printed.splitlines()) == [f"{r} {r} {r} {r}" for r in range(4)]


def test_python_that_opens_mpi_itself_after_mpi_init_sees_the_placed_world():
    script = """import ctypes, os; from mpi4py import MPI
library = ctypes.CDLL(MPI.__file__); rank = ctypes.c_int(-1)
library.MPI_Comm_rank(ctypes.c_void_p(MPI._handleof(MPI.COMM_WORLD)), ctypes.byref(rank))
os.write(1, b'%d' % (rank.value - MPI.COMM_WORLD.rank))"""
    done = preloaded("2,2", python(), "-c", script, flags=across(4))
    assert done.stdout == "0000" and own_line(done).startswith("placed")


@pytest.mark.skipif(IS_SANITIZED, reason="the profiler must come straight after the drop-in")
def test_a_profiler_underneath_that_defines_pmpi_init_sees_the_placed_world():
    env = {"LD_PRELOAD": str(PROGRAMS / "libguest_LIKE_DARSHAN.so")}
    done = preloaded("4,4", TALK, flags=across(8), env=env)
    assert pairs_share_hosts(done) and column(done, "label") == column(done, "rank")


@pytest.mark.parametrize("hosts", ["2,2", "4,4"])
def test_collectives_have_their_placed_roots_and_operands(hosts):
    ranks = sum(map(int, hosts.split(",")))
    done = preloaded(hosts, PROGRAMS / "order_free", flags=across(ranks))
    assert done.stdout == "right\n" * ranks
    assert own_line(done).startswith("placed")


@pytest.mark.skipif(FAMILY != "mpich", reason="Open MPI 4 has no fast path for the real world")
def test_a_reduction_on_the_placed_world_reaches_mpi_on_the_real_one():
    env = {"LD_PRELOAD": str(PROGRAMS / "libguest_WORLD_CALLS.so")}
    done = preloaded("4,4", HABITS, "chaos", flags=across(8), env=env)
    assert "placed" in own_line(done) and done.stderr.count("on the real world") >= 8 * 200


def test_a_reduction_is_right_where_placing_leaves_its_first_rank_alone_on_a_node():
    _, second = (placing("4,4", HABITS, "lone-root") for _ in range(2))
    assert second.stdout == "lone-root 4\n" and own_line(second).startswith("placed")


def exported(library):
    names = run("nm", "-D", "--defined-only", "-j", library).stdout.split()
    return {name for name in names if "mpi" in name.lower()}


def test_every_call_of_the_header_that_takes_a_communicator_is_wrapped():
    header = run(MPICC, "-E", "-P", ROOT / "src/pmpi/calls/all_of_mpi.h").stdout
    takes_comm = r"\b(P?MPIX?_\w+)\s*\((?:[^()]*,)?\s*MPI_Comm\s+\w*\s*[,)]"
    calls = set(re.findall(takes_comm, header))
    assert len(calls) > 250 and {"MPI_Send", "PMPI_Comm_compare", "MPI_Win_create"} <= calls
    # That one only converts the handle, for a later call.
    assert calls - exported(DROP_IN) <= {"MPI_Comm_c2f", "PMPI_Comm_c2f"}


def test_the_reorder_library_has_only_the_constructors():
    assert {name.removeprefix("P") for name in exported(REORDER)} == {
        "MPI_Cart_create",
        "MPI_Graph_create",
        "MPI_Dist_graph_create",
        "MPI_Dist_graph_create_adjacent",
    }
