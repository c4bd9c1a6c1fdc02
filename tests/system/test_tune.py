"""`toporank tune`."""

import shutil
from pathlib import Path

from support import HABITS, LIFETIME, PRETEND, TALK, as_json, own_line, placing, toporank, write

TIMED = ("2,2", LIFETIME, "timed")


def tune(*job, **options):
    return toporank("tune", "--rounds", 3, "--", PRETEND, *job, **options)


def test_tune_keeps_a_placement_that_is_faster_and_releases_a_held_job():
    placing(*TIMED)
    toporank("place", "--", "sh", "-c", '"$@"; false', "sh", PRETEND, *TIMED, status=1)
    assert as_json("status")["jobs"][0]["held"] == "failed"
    done = tune(*TIMED)
    assert "is kept for toporank place" in done.stdout and "round 3, launch order: " in done.stderr
    assert len(list(Path(".toporank").glob("*/placement-*"))) == 1
    assert own_line(placing(*TIMED)).startswith("placed")
    runs = as_json("status")["jobs"][0]["runs"]
    assert [run["trial"] for run in runs] == [False, True, True]
    assert [run["tuned"] for run in runs] == [True, False, False]


def test_tune_keeps_launch_order_against_the_prediction():
    write("far is faster", "")
    assert "launch order is kept" in tune(*TIMED).stdout
    assert "toporank tune has found no order" in own_line(placing(*TIMED))
    assert "chosen by toporank tune" in toporank("status").stdout


def test_tune_says_why_it_has_nothing_to_time():
    assert "the job has only one rank" in tune("1", TALK, status=3).stderr
    assert "ended with status 1" in toporank("tune", "--", "false", status=3).stderr
    assert "nothing to compare, since the job is left alone" in tune("2", TALK).stdout


def test_a_job_that_fails_only_when_placed_stays_in_launch_order():
    job = ("2,2", LIFETIME, "fails_if_placed")
    assert "when placed, but not in launch order" in tune(*job, status=3).stderr
    assert own_line(placing(*job)).startswith("left alone: a placed run of this job has failed")


def test_tune_chooses_no_order_whose_results_differ():
    job = ("4,4", HABITS, "blocks")
    done = tune(*job, status=1)
    assert "results differ" in done.stderr and "blocks 140" in done.stderr and not done.stdout
    for done in (placing(*job), placing("4,3,1", *job[1:], flags=("--effort", "high"))):
        assert "results differed when toporank tune placed it" in own_line(done)


def test_tune_leaves_a_restart_file_and_its_choice_holds_for_the_original():
    program = shutil.copy(LIFETIME, Path.cwd())
    job = f'{PRETEND} 2,2 {program} timed "$PWD/restart"; echo step >>restart'
    write("restart", "step\n")
    assert "is kept for" in toporank("tune", "--rounds", 3, "--", "sh", "-c", job).stdout
    assert Path("restart").read_text() == "step\n"
    assert own_line(toporank("place", "--", "sh", "-c", job)).startswith("placed")
    (learnt,) = as_json("status")["jobs"]
    assert learnt["runs"][0]["tuned"]
