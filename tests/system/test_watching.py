"""`toporank run` and the bare drop-in change nothing, and say what placing would be worth."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    EXAMPLES,
    FAMILY,
    HABITS,
    IS_SANITIZED,
    LIFETIME,
    PRETEND,
    PROGRAMS,
    REORDER,
    TALK,
    TOPORANK,
    column,
    own_line,
    own_lines,
    pairs_share_hosts,
    placing,
    preloaded,
    python,
    run,
    toporank,
    write,
)

BARE = {"LD_PRELOAD": str(DROP_IN)}
RANK = "$PMI_RANK$OMPI_COMM_WORLD_RANK"


def bare(*command, **options):
    return run(PRETEND, *command, env=BARE, **options)


def test_the_first_run_says_what_placing_would_save_and_placing_then_saves_that():
    first = own_line(preloaded("4,4,4,4", EXAMPLES / "stencil"))
    forecast = re.fullmatch(
        r"learnt: 158 MB among 16 ranks; forecast for a better order: (.* saved \(33%\));"
        " 'toporank place' gets it",
        first,
    )
    assert own_line(placing("4,4,4,4", EXAMPLES / "stencil")).endswith(forecast[1])


def test_the_line_says_why_nothing_is_to_be_had():
    assert "on one node" in own_line(preloaded("4", TALK))
    line = own_line(preloaded("--cyclic", "4,4", TALK))
    assert line.endswith("'toporank place' would keep launch order: launch order is already best")


@pytest.mark.parametrize("launch", [preloaded, bare])
def test_later_runs_are_not_moved_and_give_the_same_bits(launch):
    for case in ("blocks", "chaos"):
        plain = run(PRETEND, "4,4", HABITS, case).stdout
        assert [launch("4,4", HABITS, case).stdout for _ in range(2)] == [plain] * 2
    steps = [launch("4,4", HABITS, "restart").stdout for _ in range(2)]
    assert steps == ["restart 0\n", "restart 10\n"]


def test_a_wrapper_finds_its_ranks_file_also_where_a_placement_is_cached():
    script = f'"$0" >out.{RANK}; grep -q "rank={RANK} " out.{RANK}'
    assert pairs_share_hosts([placing("4,4", TALK) for _ in range(2)][-1])
    assert own_line(preloaded("4,4", "sh", "-c", script, TALK)).startswith("learnt")


def test_the_bare_drop_in_plans_nothing_and_writes_no_snapshots():
    assert own_line(bare("4,4", TALK)).endswith("kept in .toporank for 'toporank place'")
    assert not pairs_share_hosts(bare("4,4", TALK))
    bare("2,2", LIFETIME, "kill", status=None)
    assert [path.suffix for path in Path(".toporank").glob("*/*")] == [".txt"] * 2
    assert pairs_share_hosts(placing("4,4", TALK))


def test_the_bare_drop_in_makes_four_collectives_at_each_end():
    env = {"LD_PRELOAD": f"{DROP_IN}:{PROGRAMS}/libguest_COLLECTIVES.so"}
    told = run(PRETEND, "2,2", TALK, env=env).stderr
    assert set(re.findall(r"collectives (\d+)", told)) == {"4"}
    assert max(map(int, re.findall(r"at the end (\d+)", told))) == 4


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer cannot be traced")
def test_a_rank_opens_its_snapshots_once():
    traced = ("sh", "-c", f'exec strace -f -e trace=openat,pwrite64 -o calls.{RANK} "$0" "$1"')
    preloaded("1,1", *traced, LIFETIME, "computes")
    calls = Path("calls.1").read_text()
    assert calls.count(".snapshots") == 1 and calls.count('"toporank-snapshot') > 3


def test_snapshots_never_go_into_a_file_that_the_program_has_opened_in_their_place():
    preloaded("2", LIFETIME, "closes_files")
    assert Path("own file").read_bytes() == b""


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer has a heap of its own")
def test_memory_does_not_grow_with_freed_communicators():
    assert int(preloaded("8", LIFETIME, "churns").stdout) < 150_000


def test_python_gets_nothing_injected():
    script = "import os, sys; from mpi4py import MPI\n"
    script += "print(type(os.environ._data), sys.builtin_module_names)"
    command = ("1", python(), "-c", script)
    assert preloaded(*command).stdout == run(PRETEND, *command).stdout != ""


def test_each_job_of_a_script_gets_a_line():
    shutil.copy(TALK, "other")
    script = f"{PRETEND} 2,2 {TALK}; {PRETEND} 2,2 ./other"
    first, second = own_lines(toporank("run", "--", "sh", "-c", script))
    assert "the job talk.4-ranks" in first and "the job other.4-ranks" in second


def test_the_command_inside_each_rank_says_one_line():
    assert own_line(run(PRETEND, "2,2", TOPORANK, "run", "--", TALK)).startswith("learnt")


def test_a_closed_pipe_on_stderr_does_not_end_the_job():
    script = "import os, signal, sys; r, w = os.pipe(); os.close(r); os.dup2(w, 2)\n"
    script += "signal.signal(signal.SIGPIPE, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    assert len(column(bare("2", sys.executable, "-c", script, TALK), "host")) == 2


def test_a_launch_without_an_mpi_job_gets_the_cause():
    assert "no process called MPI_Init" in own_line(toporank("run", "--", "true"))
    write("static.c", "#include <unistd.h>\nint main() { char c; while (read(0, &c, 1) > 0); }")
    run("cc", "-static", "static.c", "-o", "static")
    assert "no rank loaded the drop-in" in own_line(preloaded("1", "./static"))


@pytest.mark.parametrize("preload", [DROP_IN, REORDER])
def test_switched_off_a_preload_may_be_on_half_of_the_ranks(preload):
    script = f'[ {RANK} -lt 2 ] || LD_PRELOAD={preload}:$LD_PRELOAD; TOPORANK_MODE=Off exec "$0"'
    done = run(PRETEND, "2,2", "sh", "-c", script, EXAMPLES / "four_ranks")
    assert done.stdout.count("across the network") == 4 and own_lines(done) == []
    assert os.listdir() == []


def test_switched_off_the_command_changes_nothing_and_the_ranks_load_no_back_end():
    shows = ("sh", "-c", 'echo "$LD_PRELOAD" "${ASAN_OPTIONS-}"; ls -A')
    assert toporank("run", "--mode", "off", "--", *shows).stdout == run(*shows).stdout
    env = BARE | {"TOPORANK_MODE": "off", "LD_DEBUG": "files"}
    given = ("-x", "LD_PRELOAD", "-x", "LD_DEBUG") if FAMILY == "openmpi" else ()
    done = run(PRETEND, "2,2", *given, TALK, env=env)
    assert len(column(done, "host")) == 4 and "backend-" not in done.stderr


def hurried(script):
    """The ranks' clocks run a hundred times as fast."""
    script += f'; LD_PRELOAD=$LD_PRELOAD:{PROGRAMS}/libguest_FAST_CLOCK.so exec "$0"'
    return "2,2", "sh", "-c", script, TALK


def test_ranks_that_lack_the_drop_in_are_awaited_and_then_stop_the_job_with_the_cause():
    script = f"[ {RANK} != 2 ] || LD_PRELOAD=${{LD_PRELOAD#*:}}"
    lines = own_lines(preloaded(*hurried(script), status=None))
    assert "the job is stopped, since some of its ranks have not loaded" in lines[-1]


def test_a_rank_that_is_minutes_late_is_awaited_with_a_word():
    late = f"[ {RANK} != 1 ] || LD_PRELOAD=$LD_PRELOAD:{PROGRAMS}/libguest_LATE.so"
    lines = own_lines(preloaded(*hurried(late)))
    assert "has waited 20 s in MPI_Init" in lines[0] and lines[-1].startswith("toporank: learnt")
