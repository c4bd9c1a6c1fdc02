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


def command_in(done):
    return shlex.split(own_line(done).split("run: toporank ")[1])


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
    # The file was not used, though the ranks have ended up where it says.
    found = as_json("check", second, "--advice", "advice", status=1)
    assert len(found["wrong_node"]) == 2 and "moved 2 ranks inside MPI" in found["notes"][0]
    env = {"LD_PRELOAD": str(DROP_IN), "TOPORANK_GRAPH": first}
    assert pairs_share_hosts(run(PRETEND, *JOB, "third", env=env))
    assert "give more of it" in toporank("map", "talk", status=2).stderr


def test_a_job_that_cannot_be_placed_inside_mpi_is_told_of_the_launchers_file():
    env = {"LD_PRELOAD": str(PROGRAMS / "libguest_PGAS.so")}
    command = command_in(placing(*JOB, env=env, flags=("--profile", "it's here")))
    if FAMILY == "mpich":
        version = re.search(r"Version:\s*(\d+)\.(\d+)", run(PRETEND, "--raw", "--version").stdout)
        has_rankmap = (int(version[1]), int(version[2])) >= (4, 1)
        assert command[-1] == ("hydra-rankmap" if has_rankmap else "hydra")
    else:
        assert command[-1] == "openmpi"
    # Only Hydra tells pretend hosts apart by name.
    hosts = () if FAMILY == "mpich" else ("--hosts", "127.0.0.11,127.0.0.12")
    advice = as_json(*command, *hosts)
    launch = shlex.split(advice["launch"])
    assert pairs_share_hosts(run(PRETEND, "--raw", *launch[1:]))
    assert "toporank map" not in own_line(placing("4", TALK, env=env))


def test_a_job_that_sees_several_gpus_is_told_to_bind_them(monkeypatch):
    monkeypatch.delenv("HWLOC_COMPONENTS")  # With it, hwloc ignores HWLOC_XMLFILE.
    node = ROOT / "tests/system/two_gpus.xml"
    preloaded(*JOB)
    job = (JOB[0], "env", f"HWLOC_XMLFILE={node}", TALK)
    planned, cached = (command_in(placing(*job)) for _ in range(2))
    assert planned == cached and planned[-2:] == ["--gpus-per-rank", "1"]
    hosts = () if FAMILY == "mpich" else ("--hosts", "a,b")
    inside = ("--node", "pack:2 core:4 pu:1", "--gpus-per-node", 2)
    assert figures(*planned, *hosts, *inside) == (4, 2, 40000, 0)


def test_a_job_comes_before_its_program_and_before_jobs_with_longer_names():
    for program in ("./my.app", "./my.app2"):
        shutil.copy(TALK, program)
        preloaded("2,2", program)
    assert figures("map", "my.app") == figures("map", "./my.app") == (4, 2, 40000, 0)
    toporank("map", "my.app", "--hosts", "a,b", "--format", "slurm", "-o", "advice")
    assert as_json("check", "my.app", "--advice", "advice", status=1)["wrong_node"]
    assert pairs_share_hosts(placing(*JOB, flags=("--graph", "my.app")))
    assert "'toporank status'" in toporank("map", "nosuch", status=3).stderr


def test_a_copy_of_a_run_or_job_may_have_any_name_and_keeps_its_nodes():
    preloaded(*JOB)
    toporank("record", "--output", "kept", "--", PRETEND, *JOB)
    (file,) = Path(".toporank").glob("*/run-*.txt")
    shutil.copytree(file.parent, "myjob")
    shutil.copy(file, "copy.csv")
    for path in ("myjob", "copy.csv", "kept/run.txt"):
        assert figures("map", path) == (4, 2, 40000, 0)
        assert figures("map", path, "--node", "pack:2 core:4 pu:1") == (4, 2, 40000, 0)
    assert as_json("map", "myjob", "--node", "pack:2 core:4 pu:1", "--nodes", 1)["nodes"] == 1
    if FAMILY == "mpich":
        toporank("map", "myjob", "--node", "pack:2 core:4 pu:1", "--format", "hydra", "-o", "file")
        assert re.findall(r"(\S+):\d binding", Path("file").read_text()) == [
            "127.0.0.11",
            "127.0.0.12",
        ]


@pytest.mark.parametrize(
    "job, end",
    [
        ((*JOB, "in.dat", "$x;'"), [str(TALK.resolve()), "in.dat", "$x;'"]),
        ((*JOB, "two words"), ["PROGRAM"]),
        (("2,2", "sh", "-c", 'exec "$0" $$', TALK), ["PROGRAM"]),
    ],
)
def test_the_launch_line_has_the_learnt_command_only_if_that_is_certain(job, end):
    preloaded(*job)
    launch = as_json("map", "talk", "--hosts", "a,b", "--format", "hydra")["launch"]
    assert shlex.split(launch)[5:] == end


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
