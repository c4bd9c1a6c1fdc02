"""A job that placing does no good returns to launch order."""

import os
import re
import shlex
import signal
import subprocess
import time

import pytest
from support import (
    DROP_IN,
    FAMILY,
    HABITS,
    LIFETIME,
    PRETEND,
    PROGRAMS,
    TOPORANK,
    as_json,
    own_line,
    own_lines,
    placing,
    preloaded,
    run,
    toporank,
    write,
)

BARE = {"LD_PRELOAD": str(DROP_IN), "TOPORANK_MODE": "place"}


def job(how):
    return "2,2", LIFETIME, "if_placed", how


def held():
    return as_json("status")["jobs"][0]["held"]


def stop_when_waiting(prefix, after=0):
    """As a scheduler does, which signals all processes of the job."""
    command = list(map(str, (*prefix, PRETEND, *job("waits"))))
    options = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True)
    with subprocess.Popen(command, **options) as process:
        assert process.stdout.readline() == b"waiting\n"
        time.sleep(after)
        os.killpg(process.pid, signal.SIGTERM)
        process.communicate(timeout=50)


def retry(line):
    toporank(*shlex.split(re.search("'toporank (status [^']*)'", line)[1]))


@pytest.mark.parametrize("command", [("2,2", LIFETIME, "fails_if_placed"), job("kills")])
def test_a_placed_run_that_fails_holds_the_job_until_the_user_tries_again(command):
    placing(*command)
    assert "later runs keep launch order" in own_lines(placing(*command, status=None))[-1]
    for _ in range(4):
        line = own_line(placing(*command))
        assert line.startswith("left alone: a placed run of this job has failed")
    assert "has failed" in own_line(preloaded(*command)) and held() == "failed"
    retry(line)
    assert held() is None and "it was placed" in own_lines(placing(*command, status=None))[-1]


@pytest.mark.parametrize("how", ["crashes", "exits"])
def test_without_the_command_the_ranks_mark_a_failure(how):
    for status in (0, None):
        run(PRETEND, *job(how), env=BARE, status=status)
    assert "has failed" in own_line(run(PRETEND, *job(how), env=BARE))


def test_a_signal_that_the_program_gets_over_is_no_failure():
    lines = [own_line(placing(*job("recovers"))) for _ in range(2)]
    assert lines[1].startswith("placed") and held() is None


@pytest.mark.parametrize(
    "prefix", [(TOPORANK, "place", "--"), ("env", *map("=".join, BARE.items()))]
)
def test_a_time_limit_is_no_failure(prefix):
    placing(*job("waits"))
    stop_when_waiting(prefix)
    assert held() is None


def test_a_job_that_twice_overruns_its_time_only_when_placed_is_held():
    placing(*job("waits"))
    for _ in range(2):
        stop_when_waiting((TOPORANK, "place", "--"), after=2)
    assert "was slower when placed" in own_line(placing(*job("waits")))


def test_the_launchers_own_time_limit_is_no_failure():
    placing(*job("waits"))
    placing(*job("waits"), env={"MPIEXEC_TIMEOUT": "2"}, status=None)
    assert held() is None


def test_an_abort_is_a_failure_also_with_the_code_of_a_signal():
    for status in (0, None):
        placing(*job("aborts"), status=status)
    assert held() == "failed"


def test_a_failure_is_marked_where_no_file_can_be_written():
    command = ("2,2", LIFETIME, "fails_if_placed")
    placing(*command)
    placing(*command, env={"LD_PRELOAD": str(PROGRAMS / "libguest_FULL_DISK.so")}, status=None)
    assert held() == "failed" and len(as_json("status")["jobs"][0]["runs"]) == 1


def test_a_job_that_is_slower_when_placed_is_held():
    placing(*job("lingers"))
    slow = own_line(placing(*job("lingers")))
    assert re.search(r"but it took [2-9]\.\d s, and \d\.\d s in launch order; later runs", slow)
    assert "was slower when placed" in own_line(placing(*job("lingers"))) and held() == "slower"


def test_the_hold_ends_if_launch_order_turns_out_as_slow():
    placing(*job("lingers"))
    write("busy machine", "")
    lines = [own_line(placing(*job("lingers"))) for _ in range(2)]
    assert "later runs keep launch order" in lines[0] and "the next is placed again" in lines[1]
    assert held() is None


def test_traffic_between_the_nodes_leaders_is_never_placed():
    for launch in (preloaded, placing):
        assert "6.56 MB in any order" in own_line(launch("4,4", HABITS, "leaders"))


def test_traffic_that_follows_the_nodes_among_other_traffic_is_found_out_by_one_placed_run():
    lines = [own_line(placing("4,4", HABITS, "leaders-and-halo")) for _ in range(3)]
    assert "follows the nodes" in lines[1] and "saved" not in lines[1]
    assert lines[2].startswith("left alone: the traffic follows the nodes")


@pytest.mark.skipif(FAMILY != "mpich", reason="these are fast paths of MPICH")
def test_a_job_whose_scans_need_consecutive_ranks_is_left_alone():
    _, second = (own_line(placing("4,4", HABITS, "scan")) for _ in range(2))
    assert second.startswith("left alone")
