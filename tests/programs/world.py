"""What a Python program can find out about MPI_COMM_WORLD."""

import os

from mpi4py import MPI

world = MPI.COMM_WORLD


def fact(*words):
    os.write(1, f"{world.rank}: {words}\n".encode())


def on_copy(comm, key, value):
    fact("copied from the world", comm == world)
    return value + 1


key = MPI.Comm.Create_keyval(on_copy, lambda comm, key, value: fact("deleted", comm == world))
world.Set_attr(key, 40)
copy = world.Dup()
fact(copy.Get_attr(key), copy.Get_attr(MPI.TAG_UB), world.Get_name(), world.Get_group().rank)
fact(copy.allgather(world.rank), MPI.Comm.Compare(world, copy))
copy.Free()
world.Delete_attr(key)
try:
    world.send(None, world.size)
except MPI.Exception as error:
    fact("error", error.Get_error_class())
