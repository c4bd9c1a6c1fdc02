"""`toporank status`, and who can read a profile."""

import os
from pathlib import Path

from support import PRETEND, TALK, as_json, own_line, placing, toporank


def test_status_lists_jobs_and_forgets_one():
    assert "Nothing has been learnt" in toporank("status").stdout
    for job in (("2,2", TALK), ("2,2", TALK), ("1,1", TALK, "an\x1b argument")):
        placing(*job)
    small, large = as_json("status")["jobs"]
    assert small["command"].endswith("talk an? argument") and large["ranks"] == 4
    placed, first = large["runs"]
    assert placed["placed"] and not first["placed"] and placed["wall_seconds"] > 0
    assert placed["off_node"] < 1000 < 40000 < placed["off_node_before"] == first["off_node"]
    assert toporank("status").stdout.count("\n  20") == 3
    assert "give more of it" in toporank("status", "--forget", "talk", status=2).stderr
    toporank("status", "--forget", "talk.4")
    assert [job["name"] for job in as_json("status")["jobs"]] == [small["name"]]


def test_no_command_removes_the_run_of_a_later_release():
    placing("1,1", TALK)
    (run,) = Path(".toporank").glob("*/run-*")
    run.write_text(run.read_text().replace("toporank-run 2", "toporank-run 3"))
    for done in (toporank("status"), placing("1,1", TALK)):
        assert "passed over" in own_line(done) and run.exists()


def test_a_profile_is_private_and_a_recording_has_no_arguments():
    umask = os.umask(0)
    try:
        for _ in range(2):
            placing("2,2", TALK, "--password=secret")
        toporank("record", "--output", "kept", "--", PRETEND, "2", TALK, "--password=secret")
    finally:
        os.umask(umask)
    stored = [Path(".toporank"), *Path(".toporank").rglob("*")]
    assert len(stored) == 5 and all(path.stat().st_mode & 0o077 == 0 for path in stored)
    assert "talk" in Path("kept/run.txt").read_text()
    assert not any("secret" in path.read_text() for path in Path("kept").iterdir())
