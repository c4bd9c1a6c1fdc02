"""An ordinary user of dolfinx: a Poisson problem on a cube, with the default mesh partitioner."""

import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

cube = mesh.create_unit_cube(MPI.COMM_WORLD, 16, 16, 16)
space = fem.FunctionSpace(cube, ("Lagrange", 1))
u, v, x = ufl.TrialFunction(space), ufl.TestFunction(space), ufl.SpatialCoordinate(cube)
problem = LinearProblem(
    (ufl.inner(ufl.grad(u), ufl.grad(v)) + u * v) * ufl.dx,
    x[0] * v * ufl.dx,
    petsc_options={"ksp_type": "cg", "pc_type": "jacobi", "ksp_max_it": 30, "ksp_rtol": 1e-30},
)
norm = problem.solve().vector.norm()
if cube.comm.rank == 0:
    print(f"result {norm:.12e}")
