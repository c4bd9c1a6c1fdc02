"""Public files with known answers, which are other people's data and not part of this project."""

import csv

import pytest
from support import ROOT, as_json, toporank

SHARED = ROOT.parent / "shared"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the public samples are not here")


def test_samples_are_understood():
    with (SHARED / "samples/expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        command = ("inspect", row["flag"], SHARED / "samples" / row["file"])
        if row["key"] == "error":
            assert row["value"] in toporank(*command, status=3).stderr
        else:
            assert as_json(*command)[row["key"]] == int(row["value"]), row["file"]


def test_byte_weights_map_as_well_as_their_rescaled_twin():
    graphs = SHARED / "mapping/graphs"
    machine = ("--machine", "20x2x24+1x2x20", "--objective", "cost")
    toporank("map", graphs / "miniamr_1000_bytes.mtx", *machine, "--output", "slots")
    twin = (graphs / "miniamr_1000.mtx", *machine)
    from_bytes = as_json("score", *twin, "--placement", "slots")["cost"]
    assert from_bytes < 1.03 * as_json("map", *twin)["cost"]
