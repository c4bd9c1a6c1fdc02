"""Real host names and real wires, in network namespaces."""

import re
import subprocess

import pytest
from support import CLUSTER, EXAMPLES, FAMILY, TOPORANK, run, write

FOUR_HOSTS = "node1:4,node2:4,node3:4,node4:4"


@pytest.fixture(autouse=True)
def needs_namespaces():
    if FAMILY != "mpich":
        pytest.skip("these are Hydra's flags")
    if subprocess.run([CLUSTER, "with", "1", "1gbit", "true"], timeout=60).returncode == 77:
        pytest.skip("network namespaces are not permitted here")


def on_cluster(hosts, *program, env=None):
    script = '"$@" && "$0" bytes'
    launch = (TOPORANK, "run", "--guard", "off", "--profile", "none", "--")
    launch += (CLUSTER, "run", "-hosts", hosts, "-n", 16, *program)
    return run(CLUSTER, "with", 4, "1gbit", "sh", "-c", script, CLUSTER, *launch, env=env)


@pytest.mark.parametrize(
    "example", ["heat3d 64 64 512 {} 4 4 1", "mesh_halo 96 {} 256"], ids=["heat", "mesh"]
)
def test_wire_bytes_are_as_predicted(example):
    def launch(steps, mode):
        name, *arguments = example.format(steps).split()
        done = on_cluster(FOUR_HOSTS, EXAMPLES / name, *arguments, env={"TOPORANK_MODE": mode})
        return done.stdout

    for mode, key in (("advise", "before"), ("reorder", "after")):
        # A starved TCP sends segments again, which only ever adds bytes: the least count is true.
        short, long = [], []
        while len(long) < 5:
            short.append(int(launch(2, mode).split()[-1]))
            printed = launch(42, mode)
            long.append(int(printed.split()[-1]))
            predicted = int(re.search(rf"off_node_bytes_{key} (\d+)", printed)[1])
            ratio = (min(long) - min(short)) / 40 / predicted
            if 1 <= ratio <= 1.1:
                break
        assert 1 <= ratio <= 1.1


def test_host_names_make_nodes_where_mpi_sees_no_shared_memory():
    env = {"MPIR_CVAR_NOLOCAL": "1", "TOPORANK_VERBOSE": "2"}
    assert "16 slots in 4 nodes" in on_cluster(FOUR_HOSTS, EXAMPLES / "halo", env=env).stderr


def test_switches_are_joined_to_the_host_names():
    def switch_traffic(done):
        assert "2 switches, 4 nodes" in done.stderr and done.stdout.startswith("0 of 16")
        return tuple(
            map(int, re.search(r"at the switch level: (\d+) -> (\d+)", done.stderr).groups())
        )

    env = {"TOPORANK_VERBOSE": "2"}
    write("t.conf", "SwitchName=odd Nodes=node[1,3]\nSwitchName=even Nodes=node[2,4]\n")
    by_file = on_cluster(FOUR_HOSTS, EXAMPLES / "halo", env=env | {"TOPORANK_SWITCHES": "t.conf"})
    assert switch_traffic(by_file) == (16 * 4096, 8 * 4096)

    write("as-slurm", 'h=$(uname -n); SLURM_TOPOLOGY_ADDR=top.s$((${h#node} % 2)).$h exec "$1"')
    by_address = on_cluster(FOUR_HOSTS, "sh", "as-slurm", EXAMPLES / "halo", env=env)
    assert switch_traffic(by_address) == switch_traffic(by_file)
