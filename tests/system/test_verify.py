from pathlib import Path

import pytest
from support import PRETEND, PROGRAMS, run, toporank


def verify(*arguments, flags=(), status):
    command = (PRETEND, "4", PROGRAMS / "callers", *arguments)
    return toporank("verify", *flags, "--", *command, status=status).stdout


@pytest.mark.parametrize("shape", ["adopts", "cart_adopts"])
def test_passes_right_programs_despite_timings_and_interleaving(shape):
    text = verify(shape, status=0)
    assert text.startswith("SAME") and "Lines compared: 4." in text
    assert list(Path().iterdir()) == []  # Nothing is learnt.


@pytest.mark.parametrize("shape", ["never_asks", "ignores_rank", "cart_mixes"])
def test_catches_programs_that_do_not_follow_their_new_rank(shape):
    assert verify(shape, status=1).startswith("UNSAFE: the results differ")


def test_reports_a_crash_and_a_hang():
    assert "fails with status" in verify("fails", status=1)
    assert "hangs" in verify("hangs", flags=("--timeout", 8), status=1)


def test_compares_named_files_and_leaves_the_plain_runs():
    run(PRETEND, "4", PROGRAMS / "callers", "ignores_rank", "plain")
    assert "In result:" in verify("ignores_rank", "result", flags=("--file", "result"), status=1)
    assert Path("result").read_bytes() == Path("plain").read_bytes()


def test_does_not_call_safe_what_it_has_not_tested():
    narrow = ("--constructors", "dist_graph")
    assert "no rank moved" in verify("cart_mixes", flags=narrow, status=6)
    assert "no result to compare" in verify("ignores_rank", "result", status=6)
    assert "unreordered" in toporank("verify", "--", "false", status=6).stdout
