"""What the wrappers of each layer do."""

from __future__ import annotations

import re
from dataclasses import dataclass

# These mean the job as launched, or convert the handle for a later call.
KEEP_THE_REAL_WORLD = {"MPI_Abort", "MPI_Comm_c2f", "MPI_Comm_toint"}

CONSTRUCTORS = {
    "MPI_Dist_graph_create_adjacent": "create_adjacent",
    "MPI_Dist_graph_create": "create_general",
    "MPI_Cart_create": "create_cartesian",
    "MPI_Graph_create": "create_graph",
}

# A handler takes the next layer's function and then the call's arguments, and does all the rest.
HANDLERS: dict[str, dict[str, str]] = {
    "lifecycle": {
        "MPI_Init": "initialise",
        "MPI_Init_thread": "initialise",
        "MPI_Session_init": "start_session",
        "MPI_Session_finalize": "end_session",
        "MPI_Group_from_session_pset": "group_from_pset",
        "MPI_Comm_create_from_group": "create_from_group",
    },
    "control": {},
    "count": {
        "MPI_Abort": "monitor::abort_after_snapshot",
        "MPI_Dist_graph_create_adjacent": "traffic_counter::create_graph",
        "MPI_Dist_graph_create": "traffic_counter::create_graph",
        "MPI_Graph_create": "traffic_counter::create_graph",
        "MPI_Comm_split_type": "traffic_counter::split_by_type",
        "MPI_Pcontrol": "traffic_counter::control",
        "MPI_Start": "traffic_counter::start_one",
        "MPI_Startall": "traffic_counter::start_all",
        "MPI_Request_free": "traffic_counter::free_request",
        "MPI_Type_free": "traffic_counter::free_type",
        "MPI_Op_free": "traffic_counter::free_op",
    },
    "reorder": CONSTRUCTORS | {"MPI_Cart_map": "map_cartesian", "MPI_Graph_map": "map_graph"},
    "place": {
        "MPI_Abort": "failure_mark::abort_job",
        "MPI_Session_init": "start_session_as_launched",
        "MPI_Group_from_session_pset": "placed_world::group_from_pset",
        "MPI_Intercomm_merge": "reduce_fault::merge",
        "MPI_Comm_get_attr": "placed_world::get_attribute",
        "MPI_Attr_get": "placed_world::get_attribute",
        "MPI_Comm_create_keyval": "placed_world::create_keyval",
        "MPI_Keyval_create": "placed_world::create_keyval",
        "MPI_Comm_create_errhandler": "placed_world::create_errhandler",
        "MPI_Errhandler_create": "placed_world::create_errhandler",
        "MPI_Comm_set_errhandler": "placed_world::set_errhandler",
        "MPI_Errhandler_set": "placed_world::set_errhandler",
    },
}

INCLUDES = {
    "lifecycle": "pmpi/lifecycle pmpi/sessions",
    "control": "reorder/control_run",
    "count": "count/monitor count/mpi_time count/tally",
    "reorder": "reorder/constructors",
    "place": "place/failure_mark place/fortran place/rank_variables place/reduce_fault",
}

# Collectives whose result does not depend on the order of the ranks, and what decides that.
ORDER_FREE = {"barrier": "", "bcast": ", root", "reduce": ", root, op", "allreduce": ", op"}

# The Fortran bindings make these calls without the C names: (handler, number of arguments).
FORTRAN_HANDLERS = {
    "comm_set_attr": ("fortran::on_placed_world", 4),
    "attr_put": ("fortran::on_placed_world", 4),
    "comm_delete_attr": ("fortran::on_placed_world", 3),
    "attr_delete": ("fortran::on_placed_world", 3),
    "comm_get_attr": ("fortran::get_attribute", 5),
    "attr_get": ("fortran::get_attribute", 5),
    "comm_create_keyval": ("fortran::create_keyval", 5),
    "keyval_create": ("fortran::create_keyval", 5),
    "comm_create_errhandler": ("fortran::create_errhandler", 3),
    "errhandler_create": ("fortran::create_errhandler", 3),
}


@dataclass(frozen=True)
class Counted:
    """What calls send, in their blocking, nonblocking, persistent and large-count forms.

    Headers name parameters differently, so `parameters` gives names to the leading ones. `traffic`
    is C++ on those names and a Tally.
    """

    calls: str
    parameters: str
    traffic: str


ORIGIN = "origin count datatype target"
BLOCKS = "sendbuf sendcount sendtype recvbuf recvcount recvtype"
VARYING_BLOCKS = "sendbuf sendcount sdispls sendtype recvbuf recvcount rdispls recvtype"
REDUCTION = "sendbuf recvbuf count datatype op"
TO_ALL = (
    "if (sendbuf == MPI_IN_PLACE) tally.sent_to_all(recvcount, recvtype);"
    " else tally.sent_to_all(sendcount, sendtype);"
)
TO_NEIGHBOURS = "tally.sent_to_neighbours(sendcount, sendtype);"
VARYING_RECEIPTS = "sendbuf sendcount sendtype recvbuf recvcount displs recvtype"
TO_ROOT = "root, recvcount, recvtype, sendcount, sendtype"
FROM_ROOT = "root, sendcount, sendtype, recvcount, recvtype"

# The calls that wait or receive. Those that are counted are timed as well.
WAITING = re.compile(
    "MPI_((wait|test)(all|any|some)?|m?recv(_c)?|i?m?probe|parrived|buffer_detach(_c)?"
    "|win_(fence|start|complete|wait|test|(un)?lock(_all)?|flush\\w*))",
    re.IGNORECASE,
)

# The calls that exchange data between ranks. Each begins with the buffer that it sends.
EXCHANGING = re.compile(
    "MPIX?_i?([sbr]?send|sendrecv|(neighbor_)?(alltoall|allgather)[vw]?)(_init)?(_c)?",
    re.IGNORECASE,
)


def called(kind: str, arguments: str) -> str:
    return f"tally.called(Collective::{kind}, {arguments});"


def reduction(kind: str, root: str = "0") -> str:
    return "tally.reduces_with(op); " + called(kind, f"{root}, count, datatype")


COUNTED = [
    Counted(
        "send ssend bsend rsend sendrecv sendrecv_replace",
        "buf count datatype dest",
        "tally.sent(dest, count, datatype);",
    ),
    Counted(
        "psend",
        "buf partitions count datatype dest",
        "tally.sent(dest, partitions * count, datatype);",
    ),
    Counted("put rput accumulate raccumulate", ORIGIN, "tally.sent(target, count, datatype);"),
    Counted("get rget", ORIGIN, "tally.fetched(target, count, datatype);"),
    Counted(
        "get_accumulate rget_accumulate",
        "origin count datatype result result_count result_datatype target target_disp"
        " target_count target_datatype op",
        "if (op != MPI_NO_OP) tally.sent(target, count, datatype);"
        " tally.fetched(target, result_count, result_datatype);",
    ),
    Counted(
        "fetch_and_op",
        "origin result datatype target target_disp op",
        "if (op != MPI_NO_OP) tally.sent(target, 1, datatype); tally.fetched(target, 1, datatype);",
    ),
    Counted(
        "compare_and_swap",
        "origin compare result datatype target",
        "tally.sent(target, 2, datatype); tally.fetched(target, 1, datatype);",
    ),
    Counted("alltoall", BLOCKS, TO_ALL),
    Counted("alltoallv alltoallw", VARYING_BLOCKS, TO_ALL),
    Counted(
        "neighbor_allgather neighbor_allgatherv neighbor_alltoall",
        "sendbuf sendcount sendtype",
        TO_NEIGHBOURS,
    ),
    Counted("neighbor_alltoallv neighbor_alltoallw", VARYING_BLOCKS, TO_NEIGHBOURS),
    Counted("barrier", "", called("barrier", "0, 0, MPI_BYTE")),
    Counted("bcast", "buf count datatype root", called("bcast", "root, count, datatype")),
    Counted("reduce", REDUCTION + " root", reduction("reduce", "root")),
    Counted("allreduce", REDUCTION, "tally.reads_from(sendbuf); " + reduction("allreduce")),
    *(
        Counted(kind, REDUCTION, reduction(kind))
        for kind in ("scan", "exscan", "reduce_scatter", "reduce_scatter_block")
    ),
    Counted("allgather", BLOCKS, called("allgather", "0, recvcount, recvtype")),
    Counted("allgatherv", VARYING_RECEIPTS, called("allgatherv", "0, recvcount, recvtype")),
    Counted("gather", BLOCKS + " root", called("gather", TO_ROOT)),
    Counted(
        "gatherv",
        VARYING_RECEIPTS + " root",
        "tally.with_root(Collective::gatherv, root, sendcount, sendtype);",
    ),
    Counted("scatter", BLOCKS + " root", called("scatter", FROM_ROOT)),
    Counted(
        "scatterv",
        "sendbuf sendcount displs sendtype recvbuf recvcount recvtype root",
        "tally.with_root(Collective::scatterv, root, recvcount, recvtype);",
    ),
]


def is_form_of(calls: str, name: str) -> bool:
    forms = f"MPIX?_i?({'|'.join(calls.split())})(_init)?(_c)?"
    return bool(re.fullmatch(forms, name, re.IGNORECASE))


def counting_rule(name: str) -> Counted | None:
    return next((rule for rule in COUNTED if is_form_of(rule.calls, name)), None)


def is_timed(name: str) -> bool:
    return bool(WAITING.fullmatch(name) or (counting_rule(name) and not is_persistent(name)))


def is_persistent(name: str) -> bool:
    return name.endswith(("_init", "_init_c"))


def fortran_symbols(call: str) -> list[str]:
    """As compilers spell them, with the profiling names. MPICH has pmpir_ for mpi_f08."""
    symbols = [f"{prefix}_{call}_f08_" for prefix in ("mpi", "pmpi", "pmpir")]
    for name in (f"mpi_{call}", f"pmpi_{call}"):
        symbols += [name, name + "_", name + "__", name.upper()]
    return symbols
