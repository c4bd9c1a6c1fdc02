// An attribute callback through the C++ bindings, which MPI 3.0 removed but libraries still have.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI::Init(argc, argv);
  int heard = MPI::COMM_WORLD.Get_rank();
  const int me = heard;
  const int size = MPI::COMM_WORLD.Get_size();
  MPI::COMM_WORLD.Dup().Sendrecv_replace(&heard, 1, MPI::INT, (me + 1) % size, 0,
                                         (me + size - 1) % size, 0);
  std::printf("%d: heard %d\n", me, heard);
#ifdef WITH_CALLBACK
  const auto on_delete = [](MPI::Comm& comm, int, void*, void*) {
    std::printf("deleted from the world %d\n", comm == MPI::COMM_WORLD);
    return MPI_SUCCESS;
  };
  const int key = MPI::Comm::Create_keyval(MPI::Comm::NULL_COPY_FN, on_delete, nullptr);
  MPI::COMM_WORLD.Set_attr(key, nullptr);
  MPI::COMM_WORLD.Delete_attr(key);
#endif
  MPI::Finalize();
}
