"""A rank trades places only with one that was started alike, and learns no other rank elsewhere."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    FAMILY,
    MPICC,
    PRETEND,
    PROGRAMS,
    ROOT,
    SANITIZER_FLAGS,
    TALK,
    across,
    built,
    column,
    own_line,
    pairs_share_hosts,
    placing,
    preloaded,
    python,
    run,
    write,
)

RANK = "PMI_RANK" if FAMILY == "mpich" else "OMPI_COMM_WORLD_RANK"
LOCAL_RANK = "MPI_LOCALRANKID" if FAMILY == "mpich" else "OMPI_COMM_WORLD_LOCAL_RANK"
EACH_RANK = [str(rank) for rank in range(8)]


def wrapped(script, flags=(), hosts=("4,4",), program=TALK):
    """Runs a shell script on each rank, with the program as $0 and the rank as $r."""
    script = f"r=${RANK}; {script}"
    return preloaded(*hosts, "bash", "-c", script, program, flags=(*across(8), *flags))


@pytest.mark.parametrize(
    "script, seen_as, cause",
    [
        ('exec "$0" $r', "argument", "program or arguments"),
        ('LABEL=$r exec "$0"', "label", "the variable LABEL"),
        ('LABEL=$r "$0"; true', "label", "the variable LABEL"),
        ('FLUX_FILE=$r exec "$0"', None, "the variable FLUX_FILE"),
        ('mkdir $r; TMPDIR=$PWD/$r exec "$0"', None, "the variable TMPDIR"),
        ('exec "$0" <(echo $r)', None, "other open files"),
        ('echo $r >in$r; exec "$0" 9<in$r', None, "other open files"),
        ('"$0" | tee out$r', None, "output"),
        ('mkdir $r; cd $r; exec "$0"', "directory", "directory"),
        ('echo $r >in$r; READS_INPUT=1 exec "$0" <in$r', "input", "standard input"),
        ('READS_INPUT=1 exec "$0" <<<$r', "input", "standard input"),
        ('(sleep 1; echo $r) | READS_INPUT=1 "$0"', "input", "standard input"),
    ],
)
def test_a_wrapper_that_passes_the_rank_on(script, seen_as, cause):
    done = wrapped(script)
    assert column(done, seen_as) == EACH_RANK if seen_as else not pairs_share_hosts(done)
    assert own_line(done).startswith("left alone") and cause in own_line(done)


def test_the_cause_is_not_that_of_an_earlier_run():
    assert "the variable FIRST" in own_line(wrapped('FIRST=$r exec "$0"'))
    assert "the variable SECOND" in own_line(wrapped('SECOND=$r exec "$0"'))
    assert "other open files" in own_line(wrapped('exec "$0" >out$r'))


@pytest.mark.parametrize("setting", ["LABEL=$((r / 4))", "[ $r -lt 4 ] || LABEL=1"])
def test_a_variable_that_follows_the_hosts_still_parts_the_ranks(setting):
    done = wrapped(f'{setting}; export LABEL; exec "$0"')
    assert column(done, "label")[4:] == ["1"] * 4 and not pairs_share_hosts(done)


def test_a_wrapper_that_treats_all_ranks_alike_is_no_obstacle():
    assert pairs_share_hosts(wrapped('LABEL=same "$0" same; true'))


@pytest.mark.parametrize("last_line", ['exec "$@"', '"$@"'])
def test_a_script_of_the_plain_shell_is_no_obstacle(last_line):
    Path(write("wrapper", f"#!/bin/sh\n{last_line}\n")).chmod(0o755)
    assert pairs_share_hosts(preloaded("4,4", "./wrapper", TALK, flags=across(8)))


def test_input_that_all_ranks_get_is_no_obstacle_however_late_it_comes():
    assert pairs_share_hosts(wrapped('[ $r = 2 ] || exec "$0" <<<same; exec "$0" < <(sleep 1)'))


@pytest.mark.parametrize(
    "special, ordinary, cause",
    [
        ("export CUDA_VISIBLE_DEVICES=0", "export CUDA_VISIBLE_DEVICES=", "number of GPUs"),
        ("ulimit -S -s 8000", "ulimit -S -s 4000", "limit on the stack"),
    ],
)
def test_ranks_that_a_wrapper_gives_more_trade_only_with_each_other(special, ordinary, cause):
    script = f'if [ $((r % 4)) = 0 ]; then {special}; else {ordinary}; fi; exec "$0"'
    done = wrapped(script)
    assert column(done, "host")[0] != column(done, "host")[4] and cause in own_line(done)


def test_among_many_variables_a_hosts_own_is_no_obstacle_and_a_ranks_own_is():
    many = "export V{1..500}=same"
    assert pairs_share_hosts(wrapped(f'{many}; exec "$0"'))
    assert "the variable V250" in own_line(wrapped(f'{many}; V250=$r exec "$0"'))


def test_a_job_that_is_placed_only_in_part_says_why():
    for _ in range(2):
        line = own_line(wrapped('[ $r != 5 ] || export LABEL=odd; exec "$0"'))
        assert line.startswith("placed") and "ranks 1 and 5 differ in the variable LABEL" in line


def test_the_user_can_vouch_for_the_environment():
    assert pairs_share_hosts(wrapped('LABEL=$r exec "$0"', flags=("--allow", "environment")))


def test_two_programs_in_one_job_are_each_placed_among_their_own():
    shutil.copy(TALK, "other")
    done = wrapped('[ $((r % 2)) = 0 ] && exec "$0" even; exec ./other odd')
    assert column(done, "argument") == ["even", "odd"] * 4 and pairs_share_hosts(done)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_a_rank_keeps_its_number_of_cores():
    one, two = sorted(os.sched_getaffinity(0))[:2]
    done = wrapped(f'c={one}; [ $((r % 4)) -lt 2 ] || c+=,{two}; exec taskset -c $c "$0"')
    assert column(done, "cpus") == ["1", "1", "2", "2"] * 2 and pairs_share_hosts(done)


def reads_rank(when, *flags):
    command = ("2,2", "env", f"NAME={RANK}", PROGRAMS / "reads_rank", when)
    return preloaded(*command, flags=(*across(4), *flags))


@pytest.mark.parametrize("way", ["getenv", "environ", "child", "fork"])
def test_after_mpi_init_the_launchers_variable_agrees_with_the_rank(way):
    done = reads_rank(f"{way} after")
    assert done.stdout == "same\n" * 4 and own_line(done).startswith("placed")


def test_a_program_that_has_read_the_variable_is_named_and_left_alone_unless_allowed():
    done = reads_rank("getenv before")
    assert done.stdout == "same\n" * 4
    assert re.match(rf"left alone: reads_rank\+0x\w+ has read {RANK} before", own_line(done))
    assert "differs" in reads_rank("getenv before", "--allow", "rank_variable").stdout


def test_a_sites_library_that_reads_the_variable_is_no_obstacle():
    for order in (1, -1):
        libraries = [DROP_IN, PROGRAMS / "libguest_READS_RANK.so"][::order]
        env = {"LD_PRELOAD": ":".join(map(str, libraries)), "TOPORANK_GRAPH": across(4)[1]}
        assert pairs_share_hosts(run(PRETEND, "2,2", TALK, env=env))


def test_fortran_reads_the_variable():
    source = f"""include 'mpif.h'
    character(9) :: rank
    call get_environment_variable('{RANK}', rank)
    if (rank == 'none') stop
    call MPI_Init(i)
    call MPI_Finalize(i)
    end"""
    built(PROGRAMS / "fortran_MPIF_H")
    mpifort = MPICC.replace("mpicc", "mpifort")
    run(mpifort, write("early.f90", source), "-o", "early", *SANITIZER_FLAGS)
    assert f"has read {RANK}" in own_line(preloaded("2,2", "./early", flags=across(4)))


@pytest.mark.parametrize(
    "before", ["", "import platform, subprocess; platform.platform(); subprocess.run(['true'])"]
)
def test_pythons_copy_of_the_variable_agrees_with_the_rank(before):
    tells = f"os.write(1, b'%d' % (int(os.environ['{RANK}']) - MPI.COMM_WORLD.rank))"
    write("job.py", f"import os\n{before}\nfrom mpi4py import MPI\n{tells}")
    done = preloaded("2,2", python(), "job.py", flags=across(4))
    assert done.stdout == "0000" and own_line(done).startswith("placed")


@pytest.mark.parametrize("guest, symbol", [("PGAS", "shmem_my_pe"), ("ARRAYS", "GA_Initialize")])
def test_a_job_with_a_runtime_that_has_ranks_of_its_own_is_left_alone(guest, symbol):
    env = {"LD_PRELOAD": str(PROGRAMS / f"libguest_{guest}.so")}
    done = preloaded("4,4", TALK, flags=across(8), env=env)
    assert symbol in own_line(done) and not pairs_share_hosts(done)


def test_with_one_gpu_a_rank_local_ranks_stay():
    write("pattern", "mirror")
    script = f'CUDA_VISIBLE_DEVICES=${LOCAL_RANK} exec "$0"'
    for _ in range(2):
        done = placing("4,4", "sh", "-c", script, TALK)
    hosts = column(done, "host")
    assert hosts == hosts[::-1] and column(done, "local") == column(done, "label")


@pytest.mark.parametrize(
    "setting", ["CUDA_VISIBLE_DEVICES=0,1", f"HWLOC_XMLFILE={ROOT}/tests/system/two_gpus.xml"]
)
def test_ranks_that_see_several_gpus_are_placed_only_if_allowed(setting, monkeypatch):
    monkeypatch.delenv("HWLOC_COMPONENTS")  # With it, hwloc ignores HWLOC_XMLFILE.
    refused = wrapped(f'{setting} exec "$0"')
    assert "sees 2 GPUs" in own_line(refused) and not pairs_share_hosts(refused)
    assert pairs_share_hosts(wrapped(f'{setting} exec "$0"', flags=("--allow", "gpus")))
