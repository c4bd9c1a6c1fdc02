import json
from pathlib import Path

import numpy
import pytest
import scipy.io
from support import EXAMPLES, PRETEND, PROGRAMS, as_json, caller, own_line, toporank, write

FOUR = ("2,2", EXAMPLES / "four_ranks")


def record(*command, folder="run"):
    return toporank("record", "--output", folder, "--", PRETEND, *command)


def matrix(folder="run"):
    return scipy.io.mmread(f"{folder}/traffic.mtx").toarray()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize("variant", [(), ("threads",)])
def test_counts_are_exact(variant):
    expected = numpy.zeros((5, 5), dtype=int)
    for line in record("3,2", PROGRAMS / "traffic", *variant).stdout.splitlines():
        source, destination, count = map(int, line.split())
        expected[source, destination] += count
    assert expected.sum() > 0 and (matrix() == expected).all()
    assert scipy.io.mmread("run/traffic.mtx").nnz == numpy.count_nonzero(expected)


@pytest.mark.parametrize("name", ["fortran_MPIF_H", "fortran_USE_MPI_F08", "caller.py"])
def test_serves_other_languages(name):
    record("2,2", *caller(name), "adopts")
    assert (matrix() == 4 * numpy.roll(numpy.eye(4), 1, axis=1)).all()


def test_traffic_in_the_callbacks_of_finalize_counts():
    write("pattern", "callback")
    record("2,2", PROGRAMS / "talk")
    assert (matrix() == 10000 * numpy.roll(numpy.eye(4), 2, axis=1)).all()


def test_ranks_never_move_and_the_folder_is_all_that_map_needs():
    assert "same node" not in record(*FOUR).stdout
    found = as_json("map", "run")
    assert (found["baseline"], found["off_node_before"], found["off_node"]) == ("recorded", 16, 0)


def test_records_where_bound_ranks_ran():
    record("--sockets", "pair", "4", FOUR[1])
    stored = json.loads(Path("run/ranks.json").read_text())
    assert stored["version"] == 1
    assert stored["ranks"]["socket"] == [0, 0, 1, 1]
    assert stored["ranks"]["cpus"] == ["0-1", "2-3", "4-5", "6-7"]


def test_an_unwritable_folder_is_reported_at_start_up():
    write("file", "")
    done = record(*FOUR, folder="file/run")
    assert own_line(done).startswith("nothing will be recorded") and "role 3" in done.stdout


def test_a_failed_write_spares_the_job_and_the_earlier_recording():
    record(*FOUR)
    earlier = contents("run")
    assert "not written" in record("2,2", PROGRAMS / "callers", "fills_disk").stderr
    assert contents("run") == earlier
    record("2,2", PROGRAMS / "callers", "adopts")
    assert contents("run/earlier.1") == earlier
