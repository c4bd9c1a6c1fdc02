#include "runtime/migrate.hpp"

#include "runtime/comm_attribute.hpp"

namespace toporank {
namespace {

/// Programs migrate one array after another, so the first call keeps its private communicator.
MPI_Comm private_twin_of(MPI_Comm comm) {
  using Kept = CommAttribute<OwnedComm>;
  if (const OwnedComm* kept = Kept::of(comm)) return kept->get();
  OwnedComm twin = private_split(comm);
  OwnedComm* kept = nullptr;
  try {
    Channel(twin.get()).together(Phase::agree, [&] {
      kept = &Kept::attach(comm, std::make_unique<OwnedComm>());
    });
  } catch (const MpiFailure&) {
    Kept::detach(comm);  // All ranks must have it, or none.
    throw;
  }
  return (*kept = std::move(twin)).get();
}

/// Returns the size of an item.
MPI_Count examine_items(const void* items, std::int64_t count, MPI_Datatype type, MPI_Comm comm) {
  if (count < 0) throw MpiFailure(MPI_ERR_COUNT, "the count is negative");
  if (type == MPI_DATATYPE_NULL) throw MpiFailure(MPI_ERR_TYPE, "the datatype is null");
  // MPI_Pack_size finds an uncommitted type here, before any rank waits for its message.
  int packed = 0;
  check(PMPI_Pack_size(0, type, comm, &packed));
  if (!items && count > 0) throw MpiFailure(MPI_ERR_BUFFER, "the buffer is null");
  MPI_Count item_bytes = 0;
  check(PMPI_Type_size_x(type, &item_bytes));
  return item_bytes;
}

}  // namespace

void migrate(MPI_Comm comm, const Report& report, bool back, const void* items, std::int64_t count,
             MPI_Datatype type, const std::function<void()>& examine,
             const std::function<void*(std::int64_t)>& allocate) {
  const Channel channel(private_twin_of(comm));
  // In the new communicator, the process that plays role r has rank r.
  const int player = report.old_rank[channel.rank()];
  const int owner = report.new_rank[channel.rank()];
  // The counts go both ways, since the ranks have not yet agreed on the direction.
  const std::int64_t leaving = std::max<std::int64_t>(count, 0);
  const std::int64_t of_owner = channel.exchange_number(leaving, player, owner);
  const std::int64_t of_player = channel.exchange_number(leaving, owner, player);
  const std::int64_t arriving = back ? of_player : of_owner;

  LocalWork work;
  MPI_Count item_bytes = 0;
  void* room = nullptr;
  work.run(Phase::hand_over, [&] {
    examine();
    item_bytes = examine_items(items, count, type, channel.comm());
    room = allocate(arriving);
    if (!room && arriving > 0) throw std::bad_alloc();
  });
  std::array<std::int64_t, 4> extremes{item_bytes, -item_bytes, back, -std::int64_t{back}};
  channel.settle(work, extremes, Wait::in_mpi);
  if (extremes[0] != -extremes[1])
    throw MpiFailure(MPI_ERR_TYPE, "the ranks' datatypes differ in size");
  require(extremes[2] == -extremes[3], "the ranks disagree on the direction");
  channel.transfer(items, count, back ? owner : player, room, arriving, back ? player : owner,
                   type);
}

}  // namespace toporank
