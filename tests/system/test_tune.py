"""`toporank status` and `toporank tune`."""

from pathlib import Path

from support import PRETEND, PROGRAMS, TALK, as_json, own_line, preloaded, toporank, write

TIMED = ("2,2", PROGRAMS / "lifetime", "timed")


def tune(*job, **options):
    return toporank("tune", "--rounds", 3, "--", PRETEND, *job, **options)


def test_status_lists_jobs_and_forgets_one():
    assert "Nothing has been learnt" in toporank("status").stdout
    for job in (("2,2", TALK), ("2,2", TALK), ("1,1", TALK, "an\x1b argument")):
        preloaded(*job)
    small, large = as_json("status")["jobs"]
    assert small["command"].endswith("talk an? argument") and large["ranks"] == 4
    placed, first = large["runs"]
    assert placed["placed"] and not first["placed"] and placed["wall_seconds"] > 0
    assert placed["off_node"] < 1000 < 40000 < placed["off_node_before"] == first["off_node"]
    assert toporank("status").stdout.count("\n  20") == 3
    assert "give more of it" in toporank("status", "--forget", "talk", status=2).stderr
    toporank("status", "--forget", "talk.4")
    assert [job["name"] for job in as_json("status")["jobs"]] == [small["name"]]


def test_tune_keeps_a_placement_that_is_faster():
    done = tune(*TIMED)
    assert "is kept for toporank run" in done.stdout and "round 3, launch order: " in done.stderr
    assert len(list(Path(".toporank").glob("*/placement-*"))) == 1
    assert own_line(preloaded(*TIMED)).startswith("placed")
    runs = as_json("status")["jobs"][0]["runs"]
    assert [run["trial"] for run in runs] == [False, True, True]
    assert [run["tuned"] for run in runs] == [True, False, False]


def test_tune_keeps_launch_order_against_the_prediction():
    write("far is faster", "")
    assert "launch order is kept" in tune(*TIMED).stdout
    assert "toporank tune has found no order" in own_line(preloaded(*TIMED))
    assert "chosen by toporank tune" in toporank("status").stdout


def test_tune_says_why_it_has_nothing_to_time():
    assert "the job has only one rank" in tune("1", TALK, status=3).stderr
    assert "ended with status 1" in toporank("tune", "--", "false", status=3).stderr
    assert "nothing to compare, since the job is left alone" in tune("2", TALK).stdout


def test_a_job_that_fails_only_when_placed_stays_in_launch_order():
    job = ("2,2", PROGRAMS / "lifetime", "fails_if_placed")
    assert "when placed, but not in launch order" in tune(*job, status=3).stderr
    assert own_line(preloaded(*job)) == "left alone: the job failed when toporank tune placed it"


def test_no_command_removes_the_run_of_a_later_release():
    preloaded("1,1", TALK)
    (run,) = Path(".toporank").glob("*/run-*")
    run.write_text(run.read_text().replace("toporank-run 2", "toporank-run 3"))
    for done in (toporank("status"), preloaded("1,1", TALK)):
        assert "passed over" in own_line(done) and run.exists()
