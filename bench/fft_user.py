"""An ordinary user of mpi4py-fft: transforms a field forth and back, and prints sums of it."""

import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

transform = PFFT(MPI.COMM_WORLD, (64, 64, 64), dtype=float, backend="numpy")
field = newDistArray(transform, False)
x, y, z = np.ogrid[transform.local_slice(False)]
field[:] = np.sin(0.1 * x) * np.cos(0.2 * y) + 0.01 * z * x
for _ in range(4):
    spectrum = transform.forward(field).copy()
    field[:] = transform.backward(0.9 * spectrum)
sums = MPI.COMM_WORLD.gather(float(np.sum(np.asarray(field) * (1 + x + 2 * y + 3 * z))))
if sums:
    print("result", *sorted(sums))
