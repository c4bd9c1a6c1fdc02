"""The graph shapes of callers.c, through mpi4py."""

import os
import sys
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
comm = world.Create_dist_graph_adjacent(
    [(world.rank - 1) % world.size], [(world.rank + 1) % world.size], reorder=True
)
part = array("i", [comm.rank if sys.argv[1] == "adopts" else world.rank])
heard = array("i", [-1])
if sys.argv[1] == "broadcasts":  # mpi4py then asks for the rank itself.
    comm.Bcast(heard)
comm.Neighbor_alltoall(part, heard)
os.write(1, f"part {part[0]} heard {heard[0]} in process {world.rank}\n".encode())
