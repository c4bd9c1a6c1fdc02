"""Advice is proved by launching it."""

import json
import os
import random
import re
import shlex
from pathlib import Path

import pytest
from support import (
    EXAMPLES,
    FAMILY,
    HOSTS,
    MPIEXEC,
    PRETEND,
    PROGRAMS,
    as_json,
    run,
    toporank,
    write_edges,
)

NODE = ("--node", "pack:2 numa:1 core:4 pu:1")
HAS_RANKMAP = FAMILY == "mpich" and not re.search(
    r"Version: +(3\.|4\.0)", run(MPIEXEC, "--version").stdout
)
FORMAT = "openmpi" if FAMILY == "openmpi" else "hydra-rankmap" if HAS_RANKMAP else "hydra"


def groups_graph(groups):
    """Each group is a chain, heaviest in its first half, so that sockets matter too."""
    chains = [zip(group, group[1:], (90, 20, 80)) for group in groups]
    return write_edges("g.csv", [edge for chain in chains for edge in chain])


def launcher_arguments(advice):
    return ("--sockets", "none", "--raw", *shlex.split(advice["launch"])[1:-1])


def assert_lands_as_advised(advice, bound=True):
    stored = json.loads(Path(advice["files"][-1]).read_text())
    nodes = stored["ranks"]["node"]
    expected = []
    for rank, (node, cpus) in enumerate(zip(nodes, stored["ranks"]["cpus"])):
        low, high = (int(cpus.split("-")[end]) if bound else (0, 7)[end] for end in (0, -1))
        mask = (2 << high) - (1 << low)
        host = stored["nodes"][node]["host"]
        expected.append(f"{rank} {host} {nodes.index(node)} {nodes.count(node)} {mask}")
    done = run(PRETEND, *launcher_arguments(advice), PROGRAMS / "where")
    assert sorted(done.stdout.splitlines()) == sorted(expected)


@pytest.mark.parametrize("seed", range(3))
def test_every_rank_lands_where_the_advice_says_with_shared_memory_intact(seed):
    ranks = random.Random(seed).sample(range(12), 12)
    graph = groups_graph([ranks[:4], ranks[4:8], ranks[8:]])
    machine = ("--hosts", ",".join(HOSTS[:3]), *NODE)
    slots = as_json("map", graph, *machine, "--format", "slots")["placement"]
    assert [slots[slot] for slot in slots] != list(range(12)), "the permutation is its own inverse"
    advice = as_json("map", graph, *machine, "--format", FORMAT)
    assert advice["off_node"] == 0 or "cannot express" in advice["notes"][0]
    assert_lands_as_advised(advice)


def test_hosts_that_take_turns_need_no_rankmap():
    graph = groups_graph([[0, 6, 3, 9], [1, 10, 7, 4], [8, 2, 5, 11]])
    machine = ("--hosts", ",".join(HOSTS[:3]))
    advice = as_json("map", graph, *machine, *NODE, "--format", FORMAT)
    assert advice["off_node"] == 0 and "-rankmap" not in advice["launch"]
    assert_lands_as_advised(advice)
    assert_lands_as_advised(as_json("map", graph, *machine, "--format", FORMAT), bound=False)


def test_a_machine_file_never_repeats_a_host_and_says_what_was_lost():
    advice = as_json("map", "--grid", "4x4", "--hosts", "a,b,c,d", "--format", "hydra")
    hosts = [line.split(":")[0] for line in Path("toporank.machines").read_text().splitlines()]
    assert sorted(hosts) == list("abcd")
    assert "hydra-rankmap" in advice["notes"][0] and advice["off_node"] == 24


@pytest.mark.skipif(not HAS_RANKMAP, reason="this launcher has no -rankmap")
@pytest.mark.parametrize("grid, hosts", [("4x4", 4), ("6x4", 6)])
def test_tiles_are_launched_rightly_whether_or_not_a_rankmap_is_safe(grid, hosts):
    machine = ("--hosts", ",".join(HOSTS[:hosts]), *NODE)
    assert_lands_as_advised(as_json("map", "--grid", grid, *machine, "--format", FORMAT))


def test_the_wrapper_really_binds():
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    node = f"pack:2 core:1 pu:1(indexes={cpus[0]},{cpus[1]})"
    toporank("map", groups_graph([[0, 1]]), "--hosts", "a", "--node", node, "--format", "slurm")
    command = ("./toporank.hosts.bind.sh", "grep", "Cpus_allowed_list", "/proc/self/status")
    assert run(*command, env={"SLURM_PROCID": "1"}).stdout.split()[1] == str(cpus[1])


@pytest.mark.skipif(FAMILY != "openmpi", reason="only Open MPI mistakes localhost")
@pytest.mark.parametrize("node", [(), ("--node", "this")])
def test_open_mpi_takes_the_line_for_localhost(node):
    machine = ("--hosts", "localhost:2", *node, "--program", PROGRAMS / "where")
    line = as_json("map", "--grid", 2, *machine, "--format", FORMAT)["launch"].split()
    assert len(run(MPIEXEC, "--allow-run-as-root", *line[1:]).stdout.splitlines()) == 2


def test_record_map_relaunch_check():
    program = EXAMPLES / "four_ranks"
    toporank("record", "--output", "first", "--", PRETEND, "--sockets", "core", "2,2", program)
    advice = as_json("map", "first", "--hosts", ",".join(HOSTS[:2]), "--format", FORMAT, "-o", "f")
    toporank("record", "--output", "second", "--", PRETEND, *launcher_arguments(advice), program)
    text = toporank("check", "second", "--advice", "f").stdout
    assert "All 4 ranks landed" in text
    assert re.search(r"That is ([1-9][0-9.]+)% less; the advice was to save \1%", text)
    stale = as_json("check", "first", "--advice", "f", status=1)
    assert len(stale["wrong_node"]) == 2 and stale["saving"] == 0
