import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    BUILD,
    DROP_IN,
    EXAMPLES,
    FAMILY,
    HOSTS,
    MPIEXEC,
    PRETEND,
    PROGRAMS,
    ROOT,
    TOPORANK,
    assert_four_ranks_reordered,
    built,
    caller,
    own_lines,
    preloaded,
    run,
    toporank,
)

FOUR = ("2,2", EXAMPLES / "four_ranks")
SCRAMBLE = ("--mode", "scramble")
RING = [(0, 3), (1, 0), (2, 1), (3, 2)]


def heard(done):
    return sorted((int(a), int(b)) for a, b in re.findall(r"part (\d+) heard (\d+)", done.stdout))


def test_the_four_rank_case_needs_the_drop_in_and_is_announced_in_one_line():
    assert run(PRETEND, *FOUR).stdout.count("across the network") == 4
    done = preloaded(*FOUR)
    assert_four_ranks_reordered(done)
    (line,) = own_lines(done)
    assert "off-node traffic 4000 -> 0" in line and "TOPORANK_MODE=off" in line


def test_linking_does_as_well_as_preloading():
    assert_four_ranks_reordered(run(PRETEND, "2,2", PROGRAMS / "four_ranks_linked"))


def test_verbosity_and_modes():
    assert own_lines(preloaded(*FOUR, flags=("--verbose", 0))) == []
    advised = preloaded(*FOUR, flags=("--mode", "advise"))
    assert "would move 2 of 4" in advised.stderr and "same node" not in advised.stdout
    settled = preloaded("--cyclic", *FOUR, flags=("--verbose", 2)).stderr
    assert "launch order is already best" in settled and "4 slots in 2 nodes" in settled


def test_a_misspelt_variable_is_reported_once_and_moves_nothing():
    done = run(PRETEND, *FOUR, env={"LD_PRELOAD": str(DROP_IN), "TOPORANK_MDOE": "off"})
    (line,) = own_lines(done)
    assert "TOPORANK_MODE" in line and "same node" not in done.stdout


def test_ranks_with_different_environments_do_not_hang():
    script = 'case "$PMI_RANK$OMPI_COMM_WORLD_RANK" in 3) export "$1";; esac; exec "$0"'
    for setting in ("TOPORANK_MODE=off", "TOPORANK_MODE=record", "TOPORANK_CONSTRUCTORS=all"):
        done = preloaded("2,2", "sh", "-c", script, FOUR[1], setting)
        (line,) = own_lines(done)
        assert "disagree on the option" in line and "same node" not in done.stdout


@pytest.mark.parametrize("example", ["heat3d", "heat3d_fortran", "mesh_halo"])
def test_examples_give_identical_fields_with_and_without_reordering(example):
    program = built(EXAMPLES / example)

    def launch(mode):
        done = run(PRETEND, "--cyclic", "3,3,3,3", program, env={"TOPORANK_MODE": mode})
        return re.search(r"checksum (\w+)", done.stdout)[1], bool(own_lines(done))

    plain = launch("off")
    assert not plain[1]
    assert launch("reorder")[0] == plain[0]
    assert launch("scramble") == (plain[0], True)


def test_the_halo_example_checks_itself():
    done = preloaded("4,4,4,4", EXAMPLES / "halo", flags=SCRAMBLE)
    assert done.stdout.startswith("0 of 16 roles differ") and own_lines(done)


def test_the_fortran_module():
    assert "all well" in run(PRETEND, "2,2", built(PROGRAMS / "fortran_module")).stdout


@pytest.mark.parametrize(
    "name", ["callers", "fortran_MPIF_H", "fortran_USE_MPI", "fortran_USE_MPI_F08", "python"]
)
def test_every_language_is_reordered_and_guarded(name):
    program = caller(name)
    adopts = preloaded("2,2", *program, "adopts", flags=SCRAMBLE)
    assert heard(adopts) == RING and len(own_lines(adopts)) == 1

    repaired = preloaded("2,2", *program, "never_asks", flags=SCRAMBLE)
    assert heard(repaired) == RING and repaired.stderr.count("results of reorder=0") == 1
    unguarded = preloaded("2,2", *program, "never_asks", flags=(*SCRAMBLE, "--guard", "off"))
    assert len(heard(unguarded)) == 4 and heard(unguarded) != RING

    refused = preloaded("2,2", *program, "reads_neighbours", flags=SCRAMBLE, status=None)
    assert heard(refused) == []
    assert all(part in refused.stderr for part in ("never asked", "MPI_Comm_rank", "guard=off"))


def test_windows_are_guarded_and_files_do_not_fool_the_guard():
    done = preloaded("2,2", PROGRAMS / "callers", "window", flags=SCRAMBLE, status=None)
    assert "MPI_Put depends on the order" in done.stderr
    assert heard(preloaded("4", PROGRAMS / "callers", "opens_file", flags=SCRAMBLE)) == RING


@pytest.mark.parametrize("shape", ["cart_adopts", "old_graph"])
def test_cartesian_and_graph_constructors_move_only_if_asked_and_agree_with_their_maps(shape):
    command = ("2,2,2,2", PROGRAMS / "callers", shape)
    if shape == "cart_adopts":
        (hint,) = own_lines(preloaded(*command))
        assert "left alone" in hint and "verify" in hint and "TOPORANK_CONSTRUCTORS=all" in hint
    for mode, word in (("reorder", "moved"), ("scramble", "scrambled")):
        done = preloaded(*command, flags=("--constructors", "all", "--mode", mode))
        assert word in own_lines(done)[0]
        assert heard(done) == [(rank, (rank - 1) % 8) for rank in range(8)]


@pytest.mark.parametrize("ours_first", [True, False])
def test_another_profiler_sees_each_call_once(ours_first):
    libraries = [DROP_IN, PROGRAMS / "libcounting_profiler.so"][:: 1 if ours_first else -1]
    env = {"LD_PRELOAD": ":".join(map(str, libraries)), "TOPORANK_MODE": "scramble"}
    done = run(PRETEND, "2,2", PROGRAMS / "callers", "adopts", env=env)
    assert done.stderr.count("profiler saw 1 1 2") == 4
    assert heard(done) == RING and own_lines(done)
    if ours_first:
        assert heard(run(PRETEND, "2,2", PROGRAMS / "callers", "never_asks", env=env)) == RING


def test_another_mpi_is_named_before_anything_crashes():
    other = "mpicc.openmpi" if FAMILY == "mpich" else "mpicc.mpich"
    if not shutil.which(other):
        pytest.skip(f"{other} is not installed")
    run(other, ROOT / "examples/four_ranks.c", "-o", "foreign")
    done = toporank("run", "--", "./foreign", status=1)
    assert "MPICH" in done.stderr and "Open MPI" in done.stderr


def test_only_our_names_and_mpis_are_exported():
    def exported(library):
        return run("nm", "-D", "--defined-only", "-j", library).stdout.split()

    assert all(re.match(r"P?MPIX?_", name) for name in exported(DROP_IN))
    assert all(name.startswith("toporank_") for name in exported(BUILD / "lib/libtoporank.so"))


def test_a_program_keeps_its_own_scotch_and_rand():
    if not (PROGRAMS / "own_scotch").exists():
        pytest.skip("Debian's 64-bit Scotch is not installed")
    done = preloaded("6,6", PROGRAMS / "own_scotch", flags=("--mapper", "scotch"))
    assert done.stdout == "integers 8, parted 1, rand kept 1\n" and "moved" in done.stderr


def test_run_keeps_a_preload_and_passes_on_the_status_and_signals():
    script = 'echo "$LD_PRELOAD $TOPORANK_EFFORT"; exit 7'
    env = {"LD_PRELOAD": "libm.so.6"}
    done = toporank("run", "--effort", "fast", "--", "sh", "-c", script, env=env, status=7)
    assert done.stdout == f"{DROP_IN.resolve()}:libm.so.6 fast\n"
    toporank("run", "--", "no-such-launcher", status=127)

    script = 'trap "exit 42" TERM; echo ready; for i in $(seq 300); do sleep 0.1; done'
    with subprocess.Popen([TOPORANK, "run", "--", "sh", "-c", script], stdout=-1) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=20) == 42


@pytest.mark.skipif(FAMILY != "openmpi", reason="only Open MPI needs telling")
def test_run_tells_open_mpi_to_forward_the_preload():
    agent = Path("agent")
    agent.write_text('#!/bin/sh\nshift\nexec env -i PATH="$PATH" sh -c "$*"\n')
    agent.chmod(0o755)
    launch = f"--allow-run-as-root --mca plm_rsh_agent {agent.resolve()} -H {HOSTS[0]} -n 1"
    launch += " --mca oob_tcp_if_include lo printenv LD_PRELOAD TOPORANK_SEED"
    done = toporank("run", "--seed", 9, "--", MPIEXEC, *launch.split())
    assert done.stdout == f"{DROP_IN.resolve()}\n9\n"
