"""A recording holds all of a run, survives its end, and says whether placing is worth it."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import scipy.io
from support import (
    BUILD,
    DROP_IN,
    FAMILY,
    LIFETIME,
    MPICC,
    PRETEND,
    ROOT,
    SANITIZER_FLAGS,
    TALK,
    as_json,
    own_line,
    own_lines,
    placing,
    preloaded,
    run,
    toporank,
    write,
)

COLLECTIVES = BUILD / "bench/collectives"


def record(*command, folder="run", **options):
    return toporank("record", "--output", folder, "--", PRETEND, *command, **options)


def notes(folder="run"):
    return " ".join(as_json("map", folder)["notes"])


def test_collectives_are_counted_by_group_and_messages_beside_bytes():
    record("2,2", COLLECTIVES, "bcast", 800, 5, 2)
    assert "group 0 2\ncalls bcast 1 5 4000\ngroup 1 3\n" in Path("run/run.txt").read_text()
    assert as_json("map", "run")["off_node_before"] == 8000
    record("2,2", COLLECTIVES, "alltoall", 10, 7)
    assert (scipy.io.mmread("run/messages.mtx").toarray() == 7).all()


def test_groups_that_work_together_stay_or_come_together():
    write("pattern", "rows")
    record("4,4", TALK)
    assert as_json("map", "run")["moved"] == 0
    record("4,4", COLLECTIVES, "allreduce", 80000, 3, 2)
    assert as_json("map", "run")["wire_bytes"] == 0


@pytest.mark.skipif(FAMILY != "mpich", reason="Open MPI 4 has no sessions")
def test_a_program_with_only_sessions_is_counted():
    assert own_line(record("2,2", LIFETIME, "sessions")).startswith("recorded 40")
    assert as_json("map", "run")["off_node_before"] == 40000
    for launch in (preloaded, placing):
        assert "only MPI sessions" in own_line(launch("2,2", LIFETIME, "sessions"))
    assert "made no communicator" in own_line(preloaded("2", LIFETIME, "session_alone"))


@pytest.mark.parametrize("end", ["abort", "kill", "term"])
def test_a_job_that_is_ended_leaves_half_its_run_and_is_placed_from_that(end):
    assert own_lines(record("2,2", LIFETIME, end, status=None))[-1].startswith(
        "toporank: recorded in"
    )
    sent = scipy.io.mmread("run/traffic.mtx").toarray()
    assert 30 * 10000 <= sent[0, 2] <= 62 * 10000 and "partial" in notes()
    line = own_lines(preloaded("2,2", LIFETIME, end, status=None))[-1]
    assert "learnt in part" in line and line.endswith("'toporank place' gets it")
    assert "it was placed" in own_lines(placing("2,2", LIFETIME, end, status=None))[-1]
    newest, oldest = as_json("status")["jobs"][0]["runs"]
    assert newest["partial"] and newest["placed"] and newest["off_node"] < oldest["off_node"] / 5


def test_snapshots_are_a_file_a_node_and_need_no_supervisor():
    env = {"LD_PRELOAD": str(DROP_IN), "TOPORANK_MODE": "record", "TOPORANK_OUTPUT": "run"}
    run(PRETEND, "2,2", LIFETIME, "kill", env=env, status=None)
    assert len(list(Path("run").glob("unfinished-*/*.snapshots"))) == 2
    assert as_json("map", "run")["run"]["partial"]
    run(PRETEND, "2,2", TALK, env=env)
    assert not as_json("map", "run")["run"]["partial"] and "partial" in notes(
        *Path("run").glob("unfinished-*")
    )


def test_a_rank_that_finishes_at_once_does_not_spoil_the_snapshots():
    assert "recorded in part" in own_lines(record("2,2", LIFETIME, "idle", status=None))[-1]


def test_two_jobs_that_record_into_one_folder_keep_their_own_snapshots():
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda hosts: record(hosts, LIFETIME, "abort", status=None), ["1,1", "2,2"]))
    assert {as_json("map", folder)["ranks"] for folder in ("run", "run/earlier.1")} == {2, 4}


def test_each_block_of_a_gatherv_is_counted_by_its_own_rank():
    record("2,2", COLLECTIVES, "gatherv", 5000, 2)
    assert "group 1 3\ncalls gatherv 0 2 10000 world\n" in Path("run/run.txt").read_text()


def test_a_rank_may_bind_itself_after_mpi_init():
    record("1,1", LIFETIME, "binds")
    assert "unbound" not in notes() or os.cpu_count() == 1


def test_the_programs_signal_handler_keeps_working():
    assert record("2,2", LIFETIME, "handler").stdout == "caught\n" * 4


def test_an_empty_or_older_recording_is_named_so():
    assert "is empty" in own_line(record("2", COLLECTIVES, "none", 0, 0))
    assert "is empty" in notes()
    record("2,2", TALK)
    assert "older" not in notes()
    record("2", "false", status=None)
    assert "older than the last run" in notes()


def test_a_gain_among_many_random_partners_is_called_doubtful():
    for pattern, is_doubtful in (("many 1", True), ("across", False)):
        write("pattern", pattern)
        record("4,4,4,4", TALK)
        assert ("may be chance" in notes()) == is_doubtful


def test_check_counts_the_stray_ranks_that_it_does_not_list():
    write("pattern", "across")
    record("6,6,6,6", TALK)
    toporank("map", "run", "--hosts", "a,b,c,d", "--format", "slurm", "-o", "f")
    text = toporank("check", "run", "--advice", "f", status=1).stdout
    strays = sum(map(int, re.search(r"(\d+) landed on the wrong node and (\d+)", text).groups()))
    assert f"and {strays - text.count('ran on')} more" in text


def test_a_run_that_computes_is_not_worth_placing_and_one_that_waits_is_unbalanced():
    record("1,1", LIFETIME, "computes")
    found = as_json("map", "run", "--report", "page.html")
    assert found["run"]["wall_seconds"] >= 0.5 and found["run"]["mpi_share"] < 0.3
    assert "of it in MPI" in Path("page.html").read_text() and "unbalanced" not in notes()
    record("2,2", LIFETIME, "waits")
    found = as_json("map", "run")
    assert found["run"]["mpi_share"] > 0.5 and found["run"]["most_gain"] < 0.3
    assert "while rank 1 computes" in notes() and "4 of 4 ranks were unbound" in notes()
    times = re.sub(r"(?m)^(time \d+) \d+ \d+", r"\1 9000000 9000", Path("run/run.txt").read_text())
    write("run/run.txt", times)
    assert "not worth it" in notes()


def test_ranks_that_share_a_core_are_told_of():
    cpu = min(os.sched_getaffinity(0))
    record("2", "taskset", "-c", cpu, TALK)
    assert "2 of 2 ranks shared their cores" in notes()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
@pytest.mark.parametrize("region", ["", "#pragma omp parallel\nusleep(1);\n"])
def test_a_ranks_binding_is_that_of_all_its_threads(region):
    source = "#include <mpi.h>\n#include <omp.h>\n#include <unistd.h>\nint main() {\n"
    source += f"MPI_Init(0, 0); omp_get_wtime();\n{region}return MPI_Finalize(); }}"
    run(MPICC, "-fopenmp", write("threads.c", source), "-o", "threads", *SANITIZER_FLAGS)
    record("2", "env", "OMP_PROC_BIND=true", "./threads")
    assert not any(
        re.fullmatch(r"\d+", cpus) for cpus in json.load(open("run/ranks.json"))["ranks"]["cpus"]
    )


def test_check_says_that_the_traffic_has_changed():
    record("4,4", TALK, folder="first")
    toporank("map", "first", "--format", "slurm", "--hosts", "a,b", "-o", "advice")
    write("pattern", "halves")
    record("4,4", TALK)
    ranks = json.load(open("run/ranks.json"))
    ranks["ranks"] = json.load(open("advice.advice.json"))["ranks"]
    write("run/ranks.json", json.dumps(ranks))
    text = toporank("check", "run", "--advice", "advice", status=1).stdout
    assert re.search(r"more; the advice was to save \d\d", text) and "traffic has changed" in text


def test_a_recording_of_the_first_release_opens():
    shutil.copytree(ROOT / "tests/released/0.1.0/recording", "run")
    found = as_json("map", "run")
    assert found["off_node"] == 0 < found["off_node_before"] and "run" not in found
