import os
import re
import resource
from pathlib import Path

import numpy
import pandas
import pytest
import scipy.io
import scipy.sparse
from support import FOUR_RANKS, ROOT, TOPORANK, as_json, run, toporank, write, write_edges

PAIRS = ("--graph", "pairs.mtx", "--machine", "2x1x2")


@pytest.fixture(autouse=True)
def pairs(in_scratch_folder):
    write("pairs.mtx", FOUR_RANKS)


def test_map_writes_slots_that_score_agrees_with():
    text = toporank("map", *PAIRS, "--format", "slots", "--output", "out").stdout
    assert re.search(r"between nodes +10 units +0 units +-100.0%", text)
    slots = [int(line) for line in Path("out").read_text().splitlines()]
    assert sorted(slots) == [0, 1, 2, 3] and slots[0] // 2 == slots[2] // 2
    assert as_json("score", *PAIRS)["cost"] == 1000
    assert as_json("score", *PAIRS, "--placement", "out")["cost"] == 10


def test_json_has_stable_keys():
    assert " ".join(as_json("map", *PAIRS)) == (
        "speedup least_speedup"
        " ranks edges reading bytes_per_unit nodes slots baseline"
        " cost cost_before gain off_node off_node_before"
        " busiest_load busiest_load_before busiest_node busiest_node_before levels moved verdict"
        " mapper cpu_seconds longest_path_seconds files launch notes"
    )


def test_says_when_launch_order_is_best():
    text = toporank("map", *PAIRS, "--baseline", "cyclic").stdout
    assert "Verdict  launch order is already best" in text


def test_reads_standard_input_and_writes_standard_output():
    done = toporank("map", "-", "--machine", "2x1x2", "--output", "-", input=FOUR_RANKS)
    assert len(done.stdout.split()) == 4 and "Verdict" in done.stderr


def test_a_flag_beats_the_environment():
    env = {"TOPORANK_MIN_GAIN": "1"}
    assert as_json("map", *PAIRS, env=env)["moved"] == 0
    assert as_json("map", *PAIRS, "--min-gain", "0", env=env)["moved"] == 2


def test_threads_do_not_change_the_placement():
    write_edges("g.csv", [(i % 300, (i * i + 7) % 300, 1 + i % 9) for i in range(1500)])
    command = ("map", "g.csv", "--machine", "7x2x20+1x1x20", "--format", "slots")
    assert toporank(*command, "--threads", 1).stdout == toporank(*command, "--threads", 5).stdout


def test_spare_slots_are_used():
    write_edges("g.csv", [(u, v, 1) for u in range(12) for v in range(u) if u % 4 == v % 4])
    assert as_json("map", "g.csv", "--machine", "4x1x4")["off_node"] == 0


def test_grid_with_periods_stencil_and_weights():
    grid = ("map", "--grid", "8x8", "--machine", "8x1x8")
    assert as_json(*grid, "--weights", "100,1")["off_node"] == 2 * 56
    assert as_json(*grid, "--weights", "100,1", "--periods", "1")["off_node"] == 2 * 64
    assert as_json(*grid, "--stencil", "1,0=5")["off_node"] == 0


@pytest.mark.parametrize(
    "env",
    [
        {"SLURM_JOB_NODELIST": "n[1-2]", "SLURM_TASKS_PER_NODE": "2(x2)"},
        {"PBS_NODEFILE": "nodes"},
        {"LSB_MCPU_HOSTS": "batch1 1 n1 2 n2 2"},
    ],
)
def test_needs_no_machine_inside_a_job(env):
    write("nodes", "n1\nn1\nn2\nn2\n")
    toporank("map", "pairs.mtx", "--format", "slurm", env=env)
    assert Path("toporank.hosts").read_text() in ("n1\nn2\nn1\nn2\n", "n2\nn1\nn2\nn1\n")


def test_a_sites_switches_do_not_get_in_the_way_of_a_machine_without_names():
    job = ("map", "--grid", "16", "--machine", "4x1x4")
    toporank(*job, env={"TOPORANK_SWITCHES": "/etc/slurm/topology.conf"})
    assert "by host name" in toporank(*job, "--switches", "t.conf", status=2).stderr


def test_a_launch_without_its_dashes_is_told_so():
    assert "put -- before" in toporank("run", "mpiexec", "-n", 2, "./app", status=2).stderr


def test_switches_keep_neighbouring_nodes_together():
    write("t.conf", "SwitchName=x Nodes=n[1,3]\nSwitchName=y Nodes=n[2,4]\n")
    found = as_json("map", "--grid", "16", "--hosts", "n[1-4]", "--switches", "t.conf")
    assert found["levels"][0] == {"level": "switch", "before": 6, "after": 2}


def test_reads_what_numpy_pandas_and_scipy_save():
    matrix = numpy.zeros((6, 6))
    matrix[0, 3], matrix[4, 1], matrix[5, 2] = 5, 7, 2.5
    rows, columns = matrix.nonzero()
    edges = pandas.DataFrame({"bytes": matrix[rows, columns], "source": rows, "target": columns})
    numpy.savetxt("a.txt", matrix)
    numpy.savetxt("b.csv", edges, delimiter=",", header=",".join(edges))
    pandas.DataFrame(matrix).to_csv("c.csv")
    pandas.DataFrame(matrix).to_csv("d.csv", index=False)
    edges.to_csv("e.tsv", sep="\t")
    edges.to_csv("f.csv", sep=";", decimal=",", encoding="utf-8-sig", index=False)
    scipy.io.mmwrite("g.mtx", matrix)
    scipy.io.mmwrite("h.mtx", scipy.sparse.coo_matrix(matrix))
    numpy.save("i.npy", matrix)
    numpy.save("j.npy", numpy.asfortranarray(matrix, dtype=">f4"))
    for name in "a.txt b.csv c.csv d.csv e.tsv f.csv g.mtx h.mtx i.npy j.npy".split():
        assert as_json("score", name, "--machine", "2x1x3")["cost"] == 1450, name


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("map --machine 2x1x2", 2, "--graph"),
        ("map pairs.mtx --machine 2x1x2 --effort most", 2, "default, fast, high"),
        ("map pairs.mtx --machine 2x1x2 --format openmpi", 2, "--hosts"),
        ("map pairs.mtx --machine 2x1x2 --output pairs.mtx", 2, "already an input"),
        ("map none.mtx --machine 2x1x2", 3, "none.mtx: No such file"),
        ("map cut.mtx --machine 2x1x2", 3, "cut.mtx:3: the file is cut short"),
        ("map pairs.mtx --machine 1x1x3", 3, "more than the machine's 3 slots"),
        ("map pairs.mtx --hosts a;b,c --format slurm", 3, "would break"),
        ("map huge.mtx --machine 2x1x2", 4, "huge.mtx:2:"),
        ("map pairs.mtx --hosts n[1-9000000000]", 4, "limit"),
        ("map pairs.mtx --hosts n[1-1000000]:1000000", 4, "limit"),
        ("map --grid 9000x9000x9000 --machine 2x1x2", 4, "limit"),
        ("map pairs.mtx --machine 2x1x2 --output out --report no/r.html", 5, "no/r.html"),
    ],
)
def test_errors_are_one_line_under_a_memory_cap_and_write_nothing(arguments, status, cause):
    write("cut.mtx", FOUR_RANKS[:-6])
    write("huge.mtx", FOUR_RANKS.replace("4 4 2", "4000000000 4000000000 9000000000"))
    write("out", "earlier")
    before = {path: path.read_text() for path in Path().iterdir()}

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)

    done = toporank(*arguments.split(), status=status, preexec_fn=cap)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and cause in done.stderr
    assert {path: path.read_text() for path in Path().iterdir()} == before


def test_a_hostile_file_name_stays_text_in_the_launch_line():
    name = "it's $(touch x) `touch y`;&"
    machine = ("--hosts", "a,b", "--node", "pack:2 core:1 pu:1")
    line = as_json("map", "pairs.mtx", *machine, "--format", "slurm", "--output", name)["launch"]
    write("srun", '#!/bin/sh\ncat "$SLURM_HOSTFILE"\nshift 4\nSLURM_PROCID=0 exec "$@"\n')
    write("taskset", '#!/bin/sh\necho "$@"\n')
    for script in ("srun", "taskset"):
        os.chmod(script, 0o755)
    done = run("sh", "-c", line, env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})
    assert done.stdout == "a\nb\na\nb\n-c 0 ./app\n"
    assert not Path("x").exists() and not Path("y").exists()


def test_the_advisor_links_no_mpi():
    assert "libmpi" not in run("ldd", TOPORANK).stdout


def test_the_generated_pages_are_current():
    manual = toporank("options", "--man").stdout
    assert manual == (ROOT / "docs/toporank.1").read_text(), "run scripts/generate-docs"
    assert (ROOT / "docs/options.md").read_text().endswith(toporank("options").stdout)
    for command in "map score inspect check run record verify tune status".split():
        text = toporank(command, "--help").stdout
        flags = set(re.findall(r"--[a-z-]+", text)) - {"--help"}
        assert "Example" in text and all(flag.replace("-", "\\-") in manual for flag in flags)
