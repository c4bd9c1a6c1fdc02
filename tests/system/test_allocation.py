"""Advice fits what the scheduler and the launcher will really do."""

import json
import os
import re
import socket
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, as_json, run, toporank, write, write_edges

NODE = ("--node", "pack:2 core:4 pu:1")
FORMATS = ("slots", "hydra", "hydra-rankmap", "openmpi", "slurm", "cray", "pals", "intel", "flux")


def job(hosts, tasks, **more):
    return {"SLURM_JOB_NODELIST": hosts, "SLURM_TASKS_PER_NODE": tasks, **more}


def across(ranks):
    return write_edges("g.csv", [(r, r + ranks // 2, 1000) for r in range(ranks // 2)])


def recording(widths, ranks_per_node):
    """As the first release wrote it, with rank r talking to the rank half the job away."""
    ranks, half = len(widths), len(widths) // 2
    nodes = [rank // ranks_per_node for rank in range(ranks)]
    starts = [sum(widths[rank - rank % ranks_per_node : rank]) for rank in range(ranks)]
    cores = [f"{start}-{start + width - 1}" for start, width in zip(starts, widths)]
    hosts = [{"host": f"old{n}", "launcher_host": "", "switch_address": ""} for n in set(nodes)]
    columns = {"node": nodes, "cpus": cores, "cores": cores}
    columns |= {level: [0] * ranks for level in ("socket", "numa", "l3")}
    Path("rec").mkdir()
    layout = {"format": "toporank-ranks", "version": 1, "nodes": hosts, "ranks": columns}
    write("rec/ranks.json", json.dumps(layout))
    entries = "".join(f"{rank + 1} {rank + 1 + half} 1000\n" for rank in range(half))
    header = f"%%MatrixMarket matrix coordinate integer general\n{ranks} {ranks} {half}\n"
    write("rec/traffic.mtx", header + entries)
    return "rec"


def advised(*arguments, env=None):
    """Each rank's host and cores."""
    advice = as_json("map", *arguments, "--format", "slurm", env=env)
    stored = json.loads(Path(advice["files"][-1]).read_text())
    hosts = Path("toporank.hosts").read_text().split()
    ends = ([int(end) for end in cores.split("-") if end] for cores in stored["ranks"]["cores"])
    return hosts, [list(range(each[0], each[-1] + 1)) if each else [] for each in ends]


def test_a_recording_is_carried_to_this_jobs_hosts_or_to_those_named():
    folder = recording([1] * 8, 2)
    hosts, _ = advised(folder, env=job("new[1-4]", "2(x4)"))
    assert Counter(hosts) == {f"new{n}": 2 for n in range(1, 5)} and hosts[:4] == hosts[4:]
    hosts, _ = advised(folder, "--hosts", "c7,c8")
    assert Counter(hosts) == {"c7": 4, "c8": 4} and hosts[:4] == hosts[4:]
    assert "recorded with 8" in toporank("map", folder, "--ranks", 16, status=3).stderr


def test_ranks_are_spread_as_srun_spreads_them():
    hosts, _ = advised("--grid", "16x16", env=job("n[1-4]", "128(x4)"))
    assert set(Counter(hosts).values()) == {64}
    hosts, _ = advised("--grid", "10", env=job("n[1-3]", "2,8(x2)"))
    assert Counter(hosts) == {"n1": 2, "n2": 4, "n3": 4}


def test_on_shared_nodes_each_rank_takes_a_share_of_its_own_nodes_cpus():
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    advised("--grid", "8", env=job(f"{socket.gethostname()},other", "2,6"))
    ranks = [
        r for r, host in enumerate(Path("toporank.hosts").read_text().split()) if host != "other"
    ]

    def bound(rank, allowed):
        show = ("./toporank.hosts.bind.sh", "grep", "Cpus_allowed_list", "/proc/self/status")
        command = ("taskset", "-c", ",".join(map(str, allowed)), *show)
        return int(run(*command, env={"SLURM_PROCID": str(rank)}).stdout.split()[1])

    assert sorted(bound(rank, cpus[:2]) for rank in ranks) == cpus[:2]
    assert bound(ranks[0], cpus[-1:]) == cpus[-1]


def test_a_description_does_not_tell_which_part_of_a_node_the_job_has():
    advised("--grid", 8, *NODE, env=job("n[1-2]", "2,6", SLURM_JOB_CPUS_PER_NODE="2,6"))
    assert not re.search(r"taskset -c \d", Path("toporank.hosts.bind.sh").read_text())


def test_ranks_are_as_wide_as_the_job_has_asked():
    env = job("n[1-2]", "2(x2)", SLURM_JOB_CPUS_PER_NODE="16(x2)", SLURM_CPUS_PER_TASK="4")
    _, cores = advised("--grid", 4, "--node", "pack:2 core:4 pu:2", env=env)
    assert [len(each) for each in cores] == [2] * 4


def test_a_gpu_job_uses_the_gpus_of_all_its_nodes():
    gpus = ("--gpus-per-node", 4, "--gpus-per-rank", 1, "--format", "openmpi")
    toporank("map", "--grid", 8, *NODE, *gpus, env={"LSB_MCPU_HOSTS": "h1 8 h2 8"})
    assert Counter(Path("toporank.rankfile").read_text().split()) == {"h1": 4, "h2": 4}


def test_a_placement_for_other_hosts_is_scored_inside_a_job():
    placement = ("--placement", write("hosts", "a\nb\na\nb\n"))
    assert as_json("score", across(4), *placement, env=job("n1", "4"))["off_node"] == 0


def test_no_rank_straddles_two_sockets():
    _, cores = advised(
        "--grid", 3, "--hosts", "a", "--node", "pack:2 core:8 pu:1", "--cores-per-rank", 4
    )
    assert [(len(each), len({core // 8 for core in each})) for each in cores] == [(4, 1)] * 3


@pytest.mark.parametrize("machine", [(), ("--hosts", "a,b"), ("--hosts", "a,b", *NODE)])
def test_each_rank_keeps_its_width(machine):
    widths = [4, 1, 1, 1, 1, 1, 1, 1]
    hosts, cores = advised(recording(widths, 4), *machine)
    assert [len(each) for each in cores] == widths and hosts[1:4] != [hosts[0]] * 3


def test_more_ranks_than_threads_are_refused():
    machine = ("map", "--grid", 36, "--hosts", "a:16,b:20", "--node")
    assert "host 'b'" in toporank(*machine, "pack:2 core:8 pu:1", status=None).stderr
    assert as_json(*machine, "pack:2 core:8 pu:2")["slots"] == 36


def test_unlike_nodes_have_a_description_each():
    nodes = ("--node", "a=pack:1 core:2 pu:1", "--node", "b[1-2]=pack:2 core:2 pu:1")
    hosts, _ = advised("--grid", 10, "--hosts", "a,b1,b2", *nodes)
    assert Counter(hosts) == {"a": 2, "b1": 4, "b2": 4}
    error = toporank("map", "--grid", 10, "--hosts", "a,b1,c", *nodes, status=2).stderr
    assert "which --node is for host 'c'" in error


def test_on_a_node_with_gpus_local_rank_k_keeps_the_kth_place():
    graph = write_edges("g.csv", [(rank, rank ^ 4, 1000) for rank in range(16)])
    machine = (graph, "--hosts", "a,b", *NODE, "--gpus-per-node", 8)
    hosts, cores = advised(*machine)
    assert cores == [[hosts[:rank].count(host)] for rank, host in enumerate(hosts)]
    assert advised(*machine, "--gpus-per-rank", 0)[1] != cores


def test_the_wrapper_gives_each_rank_the_gpu_beside_it():
    gpus = ("--gpus-per-node", 4, "--gpus-per-rank", 1, "--ranks-per-node", 8)
    _, cores = advised(across(8), "--hosts", "a", *NODE, *gpus)
    Path(write("taskset", '#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES"\n')).chmod(0o755)
    env = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    seen = [
        int(run("./toporank.hosts.bind.sh", "x", env=env | {"SLURM_PROCID": str(rank)}).stdout)
        for rank in range(8)
    ]
    assert seen == [each[0] // 2 for each in cores] and seen[:4] == seen[4:]


def test_inspect_shows_gpus():
    assert as_json("inspect", "--node", ROOT / "tests/system/two_gpus.xml")["gpus"] == 2


def test_hydra_uses_spare_slots():
    graph = write_edges("g.csv", [(rank, rank + 2, 9) for rank in range(10)])
    advice = as_json("map", graph, "--hosts", "a:8,b:8,c:8", "--format", "hydra")
    assert advice["off_node"] == 0
    assert sorted(Path("toporank.machines").read_text().split()) == ["a:1", "b:1"]


def test_of_equally_fast_machine_files_the_one_with_less_traffic_is_taken():
    edges = [(0, 1), (1, 3), (3, 5), (5, 7), (7, 9), (2, 4), (6, 8)]
    graph = write_edges("g.csv", [(*edge, 9) for edge in edges])
    assert as_json("map", graph, "--hosts", "a:8,b:8,c:8", "--format", "hydra")["off_node"] == 9


def test_cray_gets_the_real_counts_and_under_pbs_the_line_for_pals():
    toporank("map", across(8), "--hosts", "a:3,b:5", "--format", "cray")
    assert Path("MPICH_RANK_ORDER.hosts").read_text() == "a*3\nb*5\n"
    env = {"PBS_NODEFILE": write("nodes", "a\nb\n")}
    line = as_json("map", across(8), "--format", "cray", env=env)["launch"]
    assert "mpiexec" in line and "--ppn 4" in line and "srun" not in line


def test_flux_is_told_its_hosts():
    assert (
        "--requires=host:"
        in as_json("map", across(4), "--hosts", "a,b", "--format", "flux")["launch"]
    )


@pytest.mark.parametrize("format", FORMATS)
def test_score_reads_every_file_that_map_writes(format):
    inputs = (across(16), "--hosts", "a,b", *NODE)
    advice = as_json("map", *inputs, "--format", format, "-o", "placed")
    assert as_json("score", *inputs, "--placement", "placed")["cost"] == advice["cost"]
    Path("placed.advice.json").unlink(missing_ok=True)
    assert as_json("score", *inputs, "--placement", "placed")["off_node"] == advice["off_node"]


def test_the_distance_of_two_hosts_does_not_depend_on_the_others():
    switches = "SwitchName=l1 Nodes=a\nSwitchName=l2 Nodes=b\nSwitchName=l3 Nodes=c\n"
    switches += "SwitchName=m1 Switches=l1,l2\nSwitchName=m2 Switches=l3\n"
    write("t.conf", switches + "SwitchName=top Switches=m1,m2\n")
    graph = write_edges("g.csv", [(0, 1, 1)])
    costs = [
        as_json("score", graph, "--ranks", n, "--hosts", hosts, "--switches", "t.conf")["cost"]
        for n, hosts in ((2, "a:1,c:1"), (3, "a:1,c:1,b:1"))
    ]
    assert costs[0] == costs[1]


def test_a_grid_under_light_noise_is_shown_as_it_is():
    def weight(u, v):
        return 1000 if v - u == 4 or (v - u == 1 and v % 4) else 1

    graph = write_edges("g.csv", [(u, v, weight(u, v)) for v in range(32) for u in range(v)])
    assert as_json("inspect", graph)["grid"] in ([8, 4], None)
    toporank("map", graph, "--hosts", "east,west", "--report", "r.html")
    assert re.search(r'<text class="host"[^>]*>west</text>', Path("r.html").read_text())


def test_the_verdict_speaks_of_time_and_bytes():
    for objective in ("time", "cost"):
        verdict = as_json("map", across(4), "--machine", "2x1x2", "--objective", objective)[
            "verdict"
        ]
        assert "times as fast" in verdict and "from 2 kB to 0 bytes" in verdict


def test_a_table_names_its_columns_and_asks_where_it_is_ambiguous():
    write("t.csv", "a,b,x,y\n0,2,1,5\n1,3,1,5\n")
    assert "--columns" in toporank("map", "t.csv", "--machine", "2x1x2", status=3).stderr
    found = as_json("score", "t.csv", "--machine", "2x1x2", "--columns", "a,b,y")
    assert found["off_node"] == 10 and "'y'" in found["reading"]
    chain = [["100" if abs(u - v) == 1 else "0" for v in range(8)] for u in range(8)]
    write("d.csv", "".join(",".join(row) + "\n" for row in reversed(chain)))
    assert "dense-reversed" in toporank("map", "d.csv", "--machine", "2x1x4", status=3).stderr
