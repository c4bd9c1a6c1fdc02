#include "runtime/migrate.hpp"

namespace toporank {

void migrate(MPI_Comm comm, const Decision& report, bool back, const void* items,
             std::int64_t count, MPI_Datatype type, const std::function<void()>& examine,
             const std::function<void*(std::int64_t)>& allocate) {
  const OwnedComm private_comm = private_split(comm);
  const Channel channel(private_comm.get());
  MPI_Count item_bytes = 0;
  channel.together(Phase::agree, [&] {
    examine();
    if (count < 0) throw MpiFailure(MPI_ERR_COUNT, "the count is negative");
    if (type == MPI_DATATYPE_NULL) throw MpiFailure(MPI_ERR_TYPE, "the datatype is null");
    // MPI_Pack_size finds an uncommitted type here, before any rank waits for its message.
    int packed = 0;
    check(PMPI_Pack_size(0, type, channel.comm(), &packed));
    check(PMPI_Type_size_x(type, &item_bytes));
    if (!items && count > 0) throw MpiFailure(MPI_ERR_BUFFER, "the buffer is null");
  });
  std::array<std::int64_t, 4> extremes{item_bytes, -item_bytes, back, -std::int64_t{back}};
  channel.reduce(extremes, MPI_MAX);
  if (extremes[0] != -extremes[1])
    throw MpiFailure(MPI_ERR_TYPE, "the ranks' datatypes differ in size");
  require(extremes[2] == -extremes[3], "the ranks disagree on the direction");

  // In the new communicator, the process that plays role r has rank r.
  const int player_of_my_data = report.old_rank[channel.rank()];
  const int owner_of_my_role = report.new_rank[channel.rank()];
  const int to = back ? owner_of_my_role : player_of_my_data;
  const int from = back ? player_of_my_data : owner_of_my_role;
  const std::int64_t arriving = channel.exchange_number(count, to, from);
  void* room = nullptr;
  channel.together(Phase::hand_over, [&] {
    room = allocate(arriving);
    if (!room && arriving > 0) throw std::bad_alloc();
  });
  channel.transfer(items, count, to, room, arriving, from, type);
}

}  // namespace toporank
