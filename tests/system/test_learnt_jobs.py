"""A learnt job is taken wherever a recording is, and so is what earlier releases have stored."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    FAMILY,
    PRETEND,
    PROGRAMS,
    ROOT,
    TALK,
    as_json,
    own_line,
    pairs_share_hosts,
    placing,
    preloaded,
    run,
    toporank,
)

RELEASED = ROOT / "tests/released/0.2.0"
HALO = "halo.16-ranks.d7fd9ad893e2981a"
JOB = ("2,2", TALK)


@pytest.fixture
def old_profile():
    shutil.copytree(RELEASED / "profile", ".toporank")
    shutil.unpack_archive(RELEASED / "killed-job.tar.gz", ".toporank")


def figures(*arguments, **options):
    found = as_json(*arguments, **options)
    return found["ranks"], found["nodes"], found["off_node_before"], found["off_node"]


def test_a_job_goes_by_its_name_or_folder_and_has_the_traffic_of_its_recording():
    preloaded(*JOB)
    toporank("record", "--output", "kept", "--", PRETEND, *JOB)
    name = as_json("status")["jobs"][0]["name"]
    (file,) = Path(".toporank", name).iterdir()
    recorded = figures("map", "kept")
    assert recorded == (4, 2, 40000, 0)
    for spelling in (name, "talk", f".toporank/{name}/", file):
        assert figures("map", spelling) == recorded
    # A recording's run is a whole one, without the matrices.
    shutil.copy("kept/run.txt", file)
    assert figures("map", name) == recorded
    notes = " ".join(as_json("score", "--graph", name, "--report", "page.html")["notes"])
    assert "not their CPUs" in notes and "unbound" not in notes and "shared" not in notes
    assert name in Path("page.html").read_text()


def test_another_job_is_placed_by_a_learnt_one_and_checked_against_its_advice():
    preloaded(*JOB)
    first = as_json("status")["jobs"][0]["name"]
    toporank("map", first, "--hosts", "a,b", "--format", "slurm", "-o", "advice")
    assert len(as_json("check", first, "--advice", "advice", status=1)["wrong_node"]) == 2
    assert pairs_share_hosts(placing(*JOB, "other", flags=("--graph", first)))
    (second,) = {job["name"] for job in as_json("status")["jobs"]} - {first}
    found = as_json("check", second, "--advice", "advice")
    assert found["as_advised"] and found["saving"] > 0.9
    env = {"LD_PRELOAD": str(DROP_IN), "TOPORANK_GRAPH": first}
    assert pairs_share_hosts(run(PRETEND, *JOB, "third", env=env))
    assert "give more of it" in toporank("map", "talk", status=2).stderr


def test_a_job_that_cannot_be_placed_inside_mpi_is_told_of_the_launchers_file():
    env = {"LD_PRELOAD": str(PROGRAMS / "libguest_PGAS.so")}
    command = shlex.split(re.search("'toporank (map .*)' ", own_line(placing(*JOB, env=env)))[1])
    assert command[-1] == ("hydra" if FAMILY == "mpich" else "openmpi")
    # Only Hydra tells pretend hosts apart by name.
    hosts = () if FAMILY == "mpich" else ("--hosts", "127.0.0.11,127.0.0.12")
    advice = as_json(*command, *hosts, "--program", TALK)
    launch = shlex.split(advice["launch"])
    assert pairs_share_hosts(run(PRETEND, "--raw", *launch[1:]))
    assert "toporank map" not in own_line(placing("4", TALK, env=env))


def test_a_job_is_mapped_for_the_current_allocation_or_from_another_profile(old_profile):
    Path(".toporank").rename("elsewhere")
    assert "no job in .toporank" in toporank("map", HALO, status=2).stderr
    assert "name one of its jobs" in toporank("map", "elsewhere", status=2).stderr
    env = {"SLURM_JOB_NODELIST": "n[1-2]", "SLURM_TASKS_PER_NODE": "8(x2)"}
    toporank("map", HALO, "--profile", "elsewhere", "--format", "slurm", env=env)
    assert sorted(Path("toporank.hosts").read_text().split()) == ["n1"] * 8 + ["n2"] * 8


def test_a_damaged_job_is_named_and_stays_as_it_is(old_profile):
    older, newer = sorted(Path(".toporank", HALO).glob("run-*"))
    newer.write_text("toporank-run 1\nranks 16\nflow 0 99 1 1\n")
    assert f"{newer.name}:3" in toporank("map", HALO).stdout
    older.unlink()
    assert f"{newer.name}:3" in toporank("map", HALO, status=3).stderr and newer.exists()


def test_all_that_the_second_release_has_stored_opens(old_profile):
    found = as_json("map", RELEASED / "recording")
    assert found["edges"] == 22 and found["run"]["wall_seconds"] > 0.1
    assert found["wire_bytes"] < found["wire_bytes_before"]
    assert figures("map", HALO)[:2] == (16, 4)
    assert as_json("map", "recorded")["run"]["partial"]
    (snapshots,) = Path(".toporank").glob("recorded*/*.partial")
    assert figures("map", snapshots) == figures("map", "recorded")
    assert figures("map", snapshots)[3] == 0
    advice = RELEASED / "advice.rankfile"
    assert as_json("check", RELEASED / "recording", "--advice", advice, status=1)["wrong_node"]
