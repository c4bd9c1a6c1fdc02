"""One exchange on a network in SimGrid's SMPI, under each mapper's placement."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import graphs
from common import run, toporank

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-{last}" speed="1Gf" core="{cores}"
    bw="12.5GBps" lat="1us" loopback_bw="100GBps" loopback_lat="0" topology="{topology}"
    topo_parameters="{parameters}"/>
</platform>
"""
SETTINGS = (
    "smpi/simulate-computation:no",
    "smpi/privatization:no",
    "contexts/stack-size:256",
    "smpi/wtime:0",
)


@dataclass(frozen=True)
class Network:
    """Groups of nodes, each a leaf switch or a dragonfly group. A job has the first nodes."""

    name: str
    topology: str
    parameters: str
    nodes_per_group: int


FAT_TREE = Network("fat tree", "FAT_TREE", "2;8,{groups};1,2;1,1", 8)
FAT_TREE_TAPER = 4
DRAGONFLY = Network("dragonfly", "DRAGONFLY", "{groups},2;2,1;8,1;1", 16)


class Simulation:
    """Its files are in the working directory. The graph's weights are bytes."""

    def __init__(self, graph: graphs.Graph, ranks_per_node: int, network: Network) -> None:
        self.graph = graph
        self.ranks_per_node = ranks_per_node
        self.nodes = graph.shape[0] // ranks_per_node
        self.group_size = network.nodes_per_group
        groups = math.ceil(self.nodes / self.group_size)
        if not Path("halo").exists():
            run("smpicc", "-O2", Path(__file__).with_name("simulated_halo.c"), "-o", "halo")
        platform = PLATFORM.format(
            last=groups * self.group_size - 1,
            cores=ranks_per_node,
            topology=network.topology,
            parameters=network.parameters.format(groups=groups),
        )
        Path("platform.xml").write_text(platform)
        firsts = range(0, self.nodes, self.group_size)
        lines = [f"SwitchName=s{n} Nodes=n[{n}-{n + self.group_size - 1}]\n" for n in firsts]
        Path("topology.conf").write_text("".join(lines))
        arcs = np.column_stack([graph.indices, graph.data]).ravel()
        np.concatenate([graph.indptr, arcs]).astype(np.int32).tofile("arcs")
        self.problem = (
            graphs.write_matrix_market("g.mtx", graph),
            "--hosts",
            f"n[0-{self.nodes - 1}]",
        )

    def by_toporank(self, with_switches: bool) -> list[int]:
        switches = ("--switches", "topology.conf") * with_switches
        return list(toporank("map", *self.problem, *switches, "--format", "slots")["placement"])

    def by_scotch(self, with_switches: bool) -> list[int]:
        levels = [(self.nodes, 99), (self.ranks_per_node, 1)]
        if with_switches:
            levels[:1] = [(self.nodes // self.group_size, 100), (self.group_size, 99)]
        # Scotch adds weights up in 32 bits.
        scaled = self.graph.copy()
        scaled.data = np.ceil(
            scaled.data / max(np.gcd.reduce(scaled.data), scaled.data.sum() / 4e6)
        ).astype(int)
        return graphs.scotch_gmap(scaled, levels)[0]

    def milliseconds(self, slots: list[int], precision: float = 1e-9) -> float:
        """Messages that end within `precision` seconds of each other end together."""
        Path("hosts").write_text("".join(f"n{slot // self.ranks_per_node}\n" for slot in slots))
        settings = (f"--cfg={each}" for each in (*SETTINGS, f"surf/precision:{precision}"))
        machine = ("-np", len(slots), "-platform", "platform.xml", "-hostfile", "hosts")
        out = run("smpirun", *machine, *settings, "./halo", "arcs").out
        return 1e3 * max(map(float, re.findall(r"finished (\S+)", out)))
