"""Under `toporank place`, a job is learnt in one run and placed in the next."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    PRETEND,
    PROGRAMS,
    ROOT,
    TALK,
    across,
    column,
    own_line,
    own_lines,
    pairs_share_hosts,
    placing,
    preloaded,
    run,
    toporank,
    write,
    write_edges,
)

JOB = ("4,4", TALK)


def verdict(done):
    return own_line(done).split(":")[0]


def after(pattern, job=JOB):
    write("pattern", pattern)
    return placing(*job)


def stored(kind):
    return sorted(Path(".toporank").glob(f"*/{kind}-*"))


def test_the_first_run_learns_and_the_second_is_placed():
    first = placing(*JOB)
    assert own_line(first).startswith("learnt: 81.9 kB among 8 ranks")
    assert not pairs_share_hosts(first)
    second = placing(*JOB)
    assert re.fullmatch(
        r"placed: moved 4 of 8 ranks; off-node traffic 81[.\d]* kB -> \d+ bytes,"
        r" 8[\d.]+ kB saved \((99|100)%\)",
        own_line(second),
    )
    assert pairs_share_hosts(second) and column(second, "host")[0] == column(first, "host")[0]
    assert sorted(os.listdir()) == [".toporank"]


def test_what_is_learnt_serves_other_allocations():
    placing("8", TALK)
    for allocation in (("2,2,2,2",), ("2,6",), ("--cyclic", "3,3,2")):
        done = placing(*allocation, TALK)
        assert verdict(done) == "placed"
        assert pairs_share_hosts(done) or allocation[0] == "--cyclic"
    assert (
        own_line(placing("--cyclic", *JOB))
        == "left alone: going by the last run, launch order is already best"
    )


def test_ranks_are_placed_on_the_sockets_of_one_node():
    job = ("--sockets", "core", "8", TALK)
    placing(*job)
    assert own_line(placing(*job)).startswith("placed: moved 4 of 8 ranks")


def test_a_job_is_its_program_arguments_and_size():
    placing(*JOB)
    shutil.copy(TALK, "another")
    for job in ((*JOB, "argument"), ("3,3", TALK), ("4,4", "./another")):
        assert verdict(placing(*job)) == "learnt"
    assert verdict(placing(*JOB)) == "placed"


def test_a_placement_is_cached_and_then_takes_few_collectives():
    env = {"LD_PRELOAD": f"{DROP_IN}:{PROGRAMS}/libguest_COLLECTIVES.so", "TOPORANK_VERBOSE": "2"}
    env["TOPORANK_MODE"] = "place"
    _, planned, cached = (run(PRETEND, *JOB, env=env) for _ in range(3))
    assert "planned an order" in planned.stderr and "the profile has an order" in cached.stderr
    counts = set(map(int, re.findall(r"collectives (\d+)", cached.stderr)))
    assert len(counts) == 1 and 0 < counts.pop() <= 18
    assert 0 < max(map(int, re.findall(r"at the end (\d+)", cached.stderr))) <= 4
    assert column(cached, "host") == column(planned, "host")


def test_the_order_stays_while_it_gains_and_is_learnt_again_when_the_traffic_changes():
    after("across")
    order = column(after("across 100"), "host")
    for noise in (2000, 300):
        assert column(after(f"across {noise}"), "host") == order
    runs = [after("mirror") for _ in range(4)]
    assert [verdict(done) for done in runs[1:]] == ["left alone", "left alone", "placed"]
    assert "the traffic changes" in own_line(runs[1])
    hosts = column(runs[-1], "host")
    assert hosts == hosts[::-1] and len(stored("run")) == 3


def test_a_run_that_loses_says_so():
    after("across")
    done = after("halves")
    assert re.search(r"bytes -> 16\d kB, 16\d kB more than in launch order$", own_line(done))


def test_random_traffic_ends_up_left_alone():
    runs = [after(f"random {seed}", ("4,4,4,4", TALK)) for seed in range(1, 6)]
    assert [verdict(done) for done in runs[2:]] == ["left alone"] * 3


def test_many_random_partners_are_never_placed_unless_they_repeat():
    runs = [after(f"many {seed}", ("4,4,4,4", TALK)) for seed in (1, 2, 3, 4)]
    assert [verdict(done) for done in runs] == ["learnt"] + ["left alone"] * 3
    assert "may be chance" in own_line(runs[1])
    shutil.rmtree(".toporank")
    runs = [after("many 1", ("4,4,4,4", TALK)) for _ in range(3)]
    assert [verdict(done) for done in runs] == ["learnt", "left alone", "placed"]


def test_groups_that_work_in_collectives_stay_together():
    after("rows")
    assert verdict(after("rows")) == "left alone"


def test_a_declared_graph_stands_in_where_nothing_was_sent():
    assert "56 units of graph weight" in own_line(after("graph"))
    assert pairs_share_hosts(after("graph"))


def test_given_traffic_places_the_first_run():
    assert pairs_share_hosts(preloaded(*JOB, flags=(*across(8), "--profile", "none")))
    assert not Path(".toporank").exists()
    grid = ("--grid", "2x4", "--weights", "9,1")
    assert pairs_share_hosts(placing(*JOB, "grid", flags=grid))
    toporank("record", "--", PRETEND, "8", TALK)
    assert pairs_share_hosts(placing(*JOB, "recorded", flags=("--graph", "toporank-recording")))


def test_a_recording_of_the_first_release_places_a_run():
    recording = ROOT / "tests/released/0.1.0/recording"
    assert pairs_share_hosts(placing(*JOB, flags=("--graph", recording)))


def test_bad_given_traffic_is_refused_before_the_launch_or_costs_one_line():
    write("bad.csv", "src,dst,bytes\n0,1,many\n")
    assert "bad.csv:2" in toporank("run", "--graph", "bad.csv", "--", "false", status=3).stderr
    done = placing(*JOB, flags=("--grid", "4x4"))
    assert own_line(done) == "left alone: the grid 4x4 has 16 ranks, but the job has 8"
    assert not pairs_share_hosts(done)


@pytest.mark.parametrize("mode", ["off", "advise", "record", "scramble"])
def test_other_modes_never_place(mode):
    placing(*JOB)
    done = preloaded(*JOB, flags=("--mode", mode))
    assert not pairs_share_hosts(done) and mode in own_line(done)
    assert len(stored("run")) == (2 if mode == "advise" else 1)
    assert ("kB saved" in own_line(done)) == (mode == "advise")


def test_silence_and_unknown_variables():
    assert own_lines(placing(*JOB, flags=("--verbose", 0))) == []
    done = placing(*JOB, env={"TOPORANK_MODULE": "a", "TOPORANK_NODE": "b"})
    assert pairs_share_hosts(done) and len(own_lines(done)) == 2


def test_a_job_that_says_nothing_itself_still_gets_its_line():
    no_mpi = ("sh", "-c", '[ "${PMI_RANK:-0}" != 0 ] || cat')
    assert "no process called MPI_Init" in own_line(placing("2", *no_mpi))
    placing(*JOB)
    write("pattern", "abort")
    culprit, closing = own_lines(placing(*JOB, status=23))
    assert re.search("rank 4 calls MPI_Abort; .* know it as rank [1-3]", culprit)
    assert "ended without MPI_Finalize" in closing and "it was placed" in closing
    assert "the launch failed" in own_line(toporank("run", "--", "false", status=1))
    assert sorted(os.listdir()) == [".toporank", "pattern"] and len(os.listdir(".toporank")) == 1
    assert "nothing was recorded" in own_line(toporank("record", "--", "false", status=1))


@pytest.mark.parametrize("kind", ["run", "placement"])
@pytest.mark.parametrize("damage", ["cut", "empty", "other size"])
def test_a_damaged_profile_costs_one_line_once(kind, damage):
    for job in (JOB, ("3,3", TALK)):
        for _ in range(2):
            placing(*job)
    six, eight = stored(kind)[0], stored(kind)[-1]
    text = {"cut": eight.read_text()[:-3], "empty": "", "other size": six.read_text()}[damage]
    eight.write_text(text)
    done = placing(*JOB)
    assert eight.name in own_line(done) and pairs_share_hosts(done)
    assert "damaged" not in own_line(placing(*JOB))


def test_an_unwritable_profile_costs_one_line():
    write("file", "")
    done = placing(*JOB, flags=("--profile", "file/profile"))
    assert "not kept: cannot make the folder" in own_line(done) and len(column(done, "host")) == 8
    assert "not kept" in own_lines(placing("2,2", PROGRAMS / "callers", "fills_disk"))[-1]


def test_jobs_can_share_a_folder_at_the_same_time():
    jobs = [("2,2", TALK, name) for name in ("a", "a", "b", "b")]
    for _ in range(2):
        with ThreadPoolExecutor(len(jobs)) as pool:
            runs = list(pool.map(lambda job: placing(*job), jobs))
        assert not any("damaged" in done.stderr or "not kept" in done.stderr for done in runs)
    assert all(map(pairs_share_hosts, runs))


def test_a_profile_of_the_second_release_still_places_its_job():
    placing(*JOB)
    (run,) = stored("run")
    lines = run.read_text().replace("toporank-run 2", "toporank-run 1").splitlines()
    old = [re.sub(" world", "", line) for line in lines if not line.startswith(("host", "asked"))]
    run.write_text("\n".join(old) + "\n")
    assert pairs_share_hosts(placing(*JOB))


def test_a_small_gain_is_not_worth_a_new_world_unless_min_gain_says_so():
    edges = [(u, v, 113 if abs(u - v) == 4 else 100) for u in range(8) for v in range(8)]
    graph = ("--graph", write_edges("g.csv", [(u, v, 10**4 * w) for u, v, w in edges]))
    assert "less than min_gain" in own_line(placing(*JOB, flags=graph))
    assert pairs_share_hosts(placing(*JOB, flags=(*graph, "--min-gain", 0.02)))


def test_the_mode_off_in_the_environment_beats_the_command():
    placing(*JOB)
    done = placing(*JOB, env={"TOPORANK_MODE": "off"})
    assert own_line(done) == "left alone: mode is off" and not pairs_share_hosts(done)
