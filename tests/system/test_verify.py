"""`toporank verify`, and the copies in which its trials run."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import DROP_IN, HABITS, PRETEND, PROGRAMS, TOPORANK, run, toporank, write


@pytest.fixture(autouse=True)
def in_a_folder_with_its_own_parent(in_scratch_folder, monkeypatch):
    Path("case").mkdir()
    monkeypatch.chdir("case")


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


def test_compares_named_files_also_outside_the_copy():
    for name in ("result", "../result"):
        assert f"In {name}:" in verify("ignores_rank", name, flags=("--file", name), status=1)
    write("stale", "")
    assert "does not write stale" in verify("adopts", flags=("--file", "stale"), status=6)


def script(text):
    """A job script in which `ring SHAPE` prints what each part of a ring has heard, in order."""
    ring = f"ring() {{ {PRETEND} 4 {PROGRAMS}/callers $1 | sort | cut -d ' ' -f 4 | tr -d '\\n'; }}"
    return "--", "sh", write("job.sh", f"{ring}\n{text}\n")


def files():
    """All that a write to the working directory would change."""
    return {
        path: (path.lstat().st_ctime_ns, path.is_file() and path.read_bytes())
        for path in (Path(), *Path().rglob("*"))
    }


def copies():
    return list(Path("..").glob(".toporank-*"))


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


def test_finds_the_files_itself():
    job = script(
        "heard=$(ring ignores_rank); echo $heard >new; mv new out.dat; echo $heard >>log\n"
        "[ $heard = 3012 ] || { echo x >extra; echo x >notes; rm input; }; echo done"
    )
    for name in ("notes", "input", "log"):
        write(name, "mine\n")
    before = files()
    text = toporank("verify", *job, status=1).stdout
    assert "In out.dat:" in text and "In log:" in text
    assert files() == before and not copies()


def test_every_run_starts_alike_and_its_own_path_and_lines_are_no_result():
    job = script(
        "set -e; rm -r previous; mv out previous; mkdir out out/run.$$; ln -sfn out/run.$$ latest\n"
        "ring adopts >latest/result 2>log; rm input; pwd; printf '\\0%s' $PWD >binary\n"
        "mkdir logs; echo $TOPORANK_MODE | tee logs/mode >mode.txt"
    )
    for folder in ("out", "previous"):
        Path(folder).mkdir()
    write("input", "")
    before = files()
    ignored = ("--ignore-file", "*.txt", "--ignore-file", "./logs/")
    assert "Binary files: 1." in toporank("verify", *ignored, *job).stdout
    assert files() == before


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


def verify_placing(*command, status):
    return toporank("verify", "--place", "--", *command, status=status).stdout


def test_a_job_that_counts_on_consecutive_ranks_may_not_be_placed():
    text = verify_placing(PRETEND, "4,4", HABITS, "blocks", status=1)
    assert text.startswith("UNSAFE") and "plain:     blocks 140" in text


def test_a_restart_from_the_nodes_own_disks_may_not_be_placed():
    launch = f"{PRETEND} 2,2 {HABITS} restart"
    text = verify_placing("sh", "-c", f"{launch} && {launch}", status=1)
    assert text.startswith("UNSAFE") and "restart 10" in text
    assert os.listdir() == []


def test_a_job_that_is_right_in_any_order_may_be_placed():
    text = verify_placing("sh", "-c", f"{PRETEND} 2,2 {PROGRAMS}/callers never_asks 2>&1", status=0)
    assert text.startswith("SAME") and "Lines compared: 4." in text and "across 2 nodes" in text


def test_one_order_that_happens_to_work_is_not_enough():
    job = f"{PRETEND} 2,2 {PROGRAMS}/callers never_asks && [ ${{TOPORANK_SEED:-1}} = 1 ]"
    assert verify_placing("sh", "-c", job, status=1).startswith("UNSAFE: when scrambled across")


def test_names_the_reason_why_it_cannot_test_placing():
    assert "two nodes" in verify_placing(PRETEND, "3", PROGRAMS / "callers", "adopts", status=6)
    silent = f"{PRETEND} 2,2 {PROGRAMS}/callers adopts >/dev/null 2>&1"
    assert "no output" in verify_placing("sh", "-c", silent, status=6)
    assert "in launch order, the program fails" in verify_placing("false", status=6)
    assert "cannot run absent" in verify_placing("absent", status=6)


def trials_of(text, *arguments, flags=(), **options):
    """Runs a script without MPI, which gets two trials. It must succeed in both."""
    job = ("sh", "-e", write("job.sh", text), *arguments)
    before = files()
    done = toporank("verify", *flags, "--", *job, status=6, **options)
    assert "no rank loaded the drop-in" in done.stdout, done.stdout
    assert files() == before and not copies()
    return done


def test_a_copy_is_private_and_like_the_original():
    write("../input", "beside")
    for folder in ("locked", ".toporank", ".toporank-0123abcd", "learnt"):
        Path(folder).mkdir()
    Path(write("locked/tool", "#!/bin/sh\n")).chmod(0o550)
    os.link(write("one", ""), "other")
    os.mkfifo("pipe")
    os.symlink("absent", "dangling")
    for name in ("locked/tool", "locked"):
        os.utime(name, (1000, 2000))
    Path("locked").chmod(0o500)
    trials_of(
        """[ $(stat -c %a .) = 700 ]; [ $(cat ../input) = beside ]; locked/tool
        [ "$(stat -c '%a %Y' locked locked/tool | xargs)" = '500 2000 550 2000' ]
        [ one -ef other ]; [ -p pipe ]; [ $(readlink dangling) = absent ]
        [ "$(ls -A | xargs)" = 'dangling job.sh locked one other pipe' ]""",
        flags=("--preload", os.path.relpath(DROP_IN)),
        env={"TOPORANK_PROFILE": "learnt"},
    )


def test_every_way_into_the_original_leads_into_the_copy():
    here = Path.cwd()
    alias = here.with_name("alias")
    alias.symlink_to(here)
    os.symlink(here / "absolute", "link1")
    os.symlink("../case/roundabout", "link2")
    os.symlink(alias / "aliased", "link3")
    done = trials_of(
        f""": >link1; : >link2; : >link3; : >$1; : >${{2#*=}}; : >$3
        cd $SLURM_SUBMIT_DIR; : >slurm; cd $PBS_O_WORKDIR; : >pbs
        cd {here}; : >literal; cd ~/case; : >home; cd ${{HOME}}/case; : >variable
        [ $(ls | wc -l) = 15 ]; echo {here}2 /old{here} >../unchanged""",
        here / "first",
        f"--output={here}/second",
        "../case/third",
        env={"SLURM_SUBMIT_DIR": str(here), "PBS_O_WORKDIR": str(alias), "HOME": str(here.parent)},
    )
    assert "replaces the working directory's in job.sh" in done.stderr
    assert Path("../unchanged").read_text() == f"{here}2 /old{here}\n"


def test_refuses_a_script_elsewhere_that_leads_back():
    job = write("../job.sh", f"cd {Path.cwd()}; : >out")
    assert "names the working directory" in toporank("verify", "--", "sh", job, status=2).stderr
    assert os.listdir() == [] and not copies()


def test_refuses_a_large_directory_and_names_the_way_out():
    with open("large", "wb") as file:
        file.truncate(1 << 40)
    for command in ("verify", "tune"):
        refusal = toporank(command, "--", "true", status=4, timeout=30).stderr
        assert "more than 1 GB" in refusal and "--copy-any-size" in refusal
    os.rename("large", "../large")
    os.symlink("../large", "large")
    write("file", "")
    for number in range(20_000):
        os.link("file", f"file{number}")
    assert "more than 20000 files" in toporank("verify", "--", "true", status=4).stderr
    assert "program fails" in toporank("verify", "--copy-any-size", "--", "false", status=6).stdout
    assert not copies()
    shutil.rmtree(Path.cwd())


def test_the_copies_go_where_the_user_says():
    Path("../deep/place").mkdir(parents=True)
    Path("../a blank").mkdir()
    os.symlink(write("../input", "beside"), "link")
    job = "[ $(cat link) = beside ]; pwd | grep /deep/place/"
    trials_of(job, flags=("--copies", "../deep/place"))
    assert os.listdir("../deep/place") == []
    for place, cause in ((".", "is within"), ("absent", "is no folder"), ("../a blank", "quotes")):
        assert cause in toporank("verify", "--copies", place, "--", "true", status=2).stderr


def test_names_the_flag_if_the_parent_cannot_hold_the_copies():
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode != 0:
        pytest.skip("mount namespaces are not permitted here")
    job = f"mkdir own; mount -t tmpfs none own; cd own; {TOPORANK} verify -- true"
    refusal = run("unshare", "-rm", "sh", "-ec", job, status=5).stderr
    assert "another file system" in refusal and "--copies" in refusal


def started(*job, **options):
    """A verify whose job has made ../waits."""
    options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    process = subprocess.Popen([TOPORANK, "verify", *job], **options)
    deadline = time.time() + 100
    while not os.path.exists("../waits") and time.time() < deadline and process.poll() is None:
        time.sleep(0.02)
    return process


def test_what_others_write_meanwhile_is_kept_and_reaches_no_trial():
    job = script(
        "echo ours >>results; cat input.dat - >>../seen; : >../waits\n"
        "for i in $(seq 3000); do [ -e ../go ] || sleep 0.02; done"
    )
    write("results", "earlier\n")
    with open(write("input.dat", "old ")) as file, started(*job, stdin=file) as process:
        write("input.dat", "edited")
        with open("results", "a") as results:
            results.write("theirs\n")
        write("../go", "")
        assert "input.dat and 1 more changed" in process.communicate(timeout=100)[1]
    assert Path("input.dat").read_text() == "edited"
    assert Path("results").read_text() == "earlier\ntheirs\n"
    assert Path("../seen").read_text() == "old " * 4


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_a_kill_in_a_scrambled_run_leaves_the_original(ending):
    job = script(
        "ring ignores_rank >restart.dat\n"
        "[ $(cat restart.dat) = 3012 ] || { : >../waits; exec sleep 99; }"
    )
    write("restart.dat", "mine")
    before = files()
    with started(*job) as process:
        process.send_signal(ending)
        assert process.wait(60) == -ending
    assert files() == before
    assert ending == signal.SIGKILL or not copies()


def test_what_a_trial_leaves_running_does_not_reach_the_next():
    trials_of("[ ! -e ../pid ] || { ! kill -0 $(cat ../pid); exit; }; sleep 99 & echo $! >../pid")


def test_a_script_that_comes_back_through_a_link_stays_in_the_copy(tmp_path, monkeypatch):
    Path("real").mkdir()
    os.symlink("real", "alias")
    monkeypatch.chdir("real")
    write("job.sh", f"cd {tmp_path}/alias/; echo 1 >>{tmp_path}/alias/count; echo 1 >>other\n")
    toporank("verify", "--place", "--", "sh", "job.sh", status=6)
    assert os.listdir() == ["job.sh"]
