import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PRETEND, PROGRAMS, TOPORANK, run, toporank, write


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


def script(text):
    """A job script in which `ring SHAPE` prints what each part of a ring has heard, in order."""
    ring = f"ring() {{ {PRETEND} 4 {PROGRAMS}/callers $1 | sort | cut -d ' ' -f 4 | tr -d '\\n'; }}"
    return "--", "sh", write("job.sh", f"{ring}\n{text}\n")


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "job",
    [
        "echo steps 10; ring ignores_rank; echo; echo $$",
        'echo "$(mktemp -u) gave $(ring ignores_rank)"',
        "ring adopts; ring ignores_rank >result.$$",
    ],
)
def test_finds_a_result_that_looks_like_noise(job):
    assert toporank("verify", *script(job), status=1).stdout.startswith("UNSAFE")


def test_finds_the_files_itself_and_undoes_the_scrambled_runs():
    job = script(
        "heard=$(ring ignores_rank); echo $heard >new; mv new out.dat; echo $heard >>log\n"
        "[ $heard = 3012 ] || { echo x >extra; echo x >notes; rm input; }; echo done"
    )
    Path(write("notes", "mine")).chmod(0o600)
    write("input", "mine too")
    before = files()
    assert "In out.dat:" in toporank("verify", *job, status=1).stdout
    assert files() == before | {"out.dat": b"3012\n", "log": b"3012\n"}
    assert Path("notes").stat().st_mode & 0o777 == 0o600


def test_every_run_starts_from_the_users_files_and_one_runs_effect_remains():
    job = script(
        "set -e; rm -r previous; mv out previous; mkdir out out/run.$$; ln -sfn out/run.$$ latest\n"
        "ring adopts >latest/result; rm input"
    )
    for folder in ("out", "previous"):
        Path(folder).mkdir()
        write(f"{folder}/result", folder)
    write("input", "")
    assert toporank("verify", *job, status=0).stdout.startswith("SAME")
    assert sorted(os.listdir()) == ["job.sh", "latest", "out", "previous"]
    assert os.listdir("previous") == ["result"] and Path("previous/result").read_text() == "out"
    assert len(os.listdir("out")) == 1 and Path("latest/result").read_text() == "3012"


def test_ctrl_c_leaves_a_plain_runs_files():
    job = script("ring ignores_rank >out.dat; [ $(cat out.dat) = 3012 ] || { : >waits; sleep 99; }")
    before = files()
    with subprocess.Popen([TOPORANK, "verify", *job], stdin=subprocess.DEVNULL) as process:
        deadline = time.time() + 100
        while not os.path.exists("waits") and time.time() < deadline and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert files() == before | {"out.dat": b"3012"}


def test_names_the_one_reason_why_it_cannot_tell():
    def reason(*arguments):
        return toporank("verify", *arguments, status=6).stdout

    narrow = ("--constructors", "dist_graph")
    assert "calls no distributed graph" in verify("cart_mixes", flags=narrow, status=6)
    assert "binary" in verify("ignores_rank", "result", status=6)
    assert "depends on the exchange" in reason(*script("ring ignores_rank >/dev/null; echo done"))
    assert "near zero" in reason(*script("echo 1.$(ring ignores_rank)7e-18"))
    assert "no rank loaded the drop-in" in reason("--", "true")
    assert "unreordered" in reason("--", "false")
