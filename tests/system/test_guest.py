"""One install serves each MPI, and disturbs nothing else in a process."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    BUILD,
    DROP_IN,
    EXAMPLES,
    FAMILY,
    IS_DEBIANS_MPI,
    IS_SANITIZED,
    MPICC,
    PRETEND,
    PROGRAMS,
    REORDER,
    ROOT,
    TALK,
    TOPORANK,
    across,
    own_line,
    own_lines,
    pairs_share_hosts,
    preloaded,
    run,
    toporank,
    write,
)

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer brings libraries of its own")
TALK_SOURCE = ROOT / "tests/programs/talk.c"


@pytest.fixture(autouse=True)
def with_hwloc_as_users_have_it(with_the_tests_environment, monkeypatch):
    """Here the MPI loads hwloc's plugins and looks for devices."""
    monkeypatch.delenv("HWLOC_PLUGINS_PATH")
    monkeypatch.setenv("HWLOC_COMPONENTS", "-opencl")


def libraries_in(maps):
    return set(re.findall(r"/([^/\n]*\.so)[^/\n]*\n", maps))


@pytest.mark.parametrize("preload", [DROP_IN, REORDER])
def test_without_mpi_a_preload_loads_nothing_else(preload):
    plain = libraries_in(run("cat", "/proc/self/maps").stdout)
    loaded = run("cat", "/proc/self/maps", env={"LD_PRELOAD": str(preload)})
    added = libraries_in(loaded.stdout) - plain - {"libdl.so", "libpthread.so"}
    assert added == {preload.name} and loaded.stderr == ""


def test_only_our_names_and_mpis_are_exported():
    def exported(library):
        return run("nm", "-D", "--defined-only", "-j", library).stdout.split()

    ours = r"p?mpi[xr]?_|toporank_|__asan_default_options"
    assert all(re.match(ours, name.lower()) for name in exported(DROP_IN))
    for library in (BUILD / "lib/libtoporank.so", *BUILD.glob("lib/toporank/backend-*.so")):
        assert all(name.startswith("toporank_") for name in exported(library))


@pytest.mark.parametrize("preload", [DROP_IN, REORDER])
def test_a_preload_asks_for_nothing_that_an_old_containers_glibc_lacks(preload):
    versions = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "--version-info", preload).stdout)
    assert max(map(int, versions)) <= 17
    # An old glibc refuses a symbol that is said to be in libc and is in libdl.
    assert "libdl.so.2" in run("readelf", "-d", preload).stdout
    assert not re.search(r" dl[a-z]\w*@", run("nm", "-D", preload).stdout)


def test_a_back_end_links_nothing_that_a_program_may_bring_in_another_version():
    backends = list(BUILD.glob("lib/toporank/backend-*.so"))
    assert backends
    for backend in backends:
        needed = re.findall(r"NEEDED.*\[(?:lib)?([\w+]+)", run("readelf", "-d", backend).stdout)
        assert set(needed) <= {"c", "m", "dl", "pthread", "gcc_s", "ld", "yaml"}


@pytest.mark.skipif(not IS_DEBIANS_MPI, reason="needs both of Debian's MPIs")
def test_the_same_build_places_a_program_of_the_other_mpi():
    other = "openmpi" if FAMILY == "mpich" else "mpich"
    if not shutil.which(f"mpicc.{other}"):
        pytest.skip(f"{other} is not installed")
    run(f"mpicc.{other}", "-w", TALK_SOURCE, "-o", "talk")
    testbed = shutil.copytree(PRETEND.parent, Path("testbed").resolve())
    write(testbed / "mpi.env", f"mpi_family={other}\nmpiexec=mpiexec.{other}\n")
    launch = ("place", "--", testbed / PRETEND.name, "2,2", "./talk")
    assert [pairs_share_hosts(toporank(*launch)) for _ in range(2)] == [False, True]


@pytest.mark.skipif(not IS_DEBIANS_MPI or not shutil.which("mpicc.mpich"), reason="needs two MPIs")
def test_a_program_that_is_linked_with_two_mpis_is_told():
    both = ("-Wl,--no-as-needed", "-lmpich", "-l:libmpi.so.40")
    run("mpicc.mpich", "-w", TALK_SOURCE, "-o", "talk", *both)
    assert "two MPIs" in own_lines(toporank("run", "--", "./talk"))[0]


def test_without_a_back_end_the_job_runs_untouched_and_one_line_says_why():
    lonely = shutil.copy(DROP_IN, Path(DROP_IN.name).resolve())
    done = preloaded("2,2", TALK, flags=("--preload", lonely, *across(4)))
    assert "no back end fits" in own_line(done) and "libmpi" in own_line(done)
    assert not pairs_share_hosts(done)


def test_a_serial_stand_in_for_mpi_still_works():
    write("stub.c", "int MPI_Init(int* c, char*** v) { return 42; }")
    write("main.c", "int MPI_Init(int*, char***); int main() { return MPI_Init(0, 0); }")
    run("cc", "-shared", "-fPIC", "stub.c", "-o", "libstub.so")
    run("cc", "main.c", "./libstub.so", "-o", "serial")
    assert "no back end fits" in own_line(toporank("run", "--", "./serial", status=42))


def test_a_weak_reference_to_a_call_that_the_mpi_lacks_stays_null():
    source = """#include <mpi.h>
    #include <stdio.h>
    int PMPIX_Comm_ishrink() __attribute__((weak));
    #pragma weak MPI_Barrier
    int main() {
      MPI_Init(0, 0);
      printf("%d %d", !PMPIX_Comm_ishrink, !MPI_Barrier);
      return MPI_Finalize();
    }"""
    run(MPICC, "-w", "-fPIC", write("weak.c", source), "-o", "weak")
    assert preloaded("1", "./weak").stdout == run(PRETEND, "1", "./weak").stdout != ""


def test_a_serial_program_that_looks_for_mpi_finds_none():
    source = "int MPI_Init() __attribute__((weak)); int main() { return MPI_Init ? 1 : 42; }"
    run("cc", "-fPIC", write("serial.c", source), "-o", "serial")
    run("./serial", env={"LD_PRELOAD": f"{DROP_IN}:{REORDER}"}, status=42)


def test_a_placed_job_with_the_other_preload_or_a_second_install():
    other = shutil.copytree(DROP_IN.parent, Path("other").resolve(), symlinks=True)
    for preload in (REORDER, other / REORDER.name, other / DROP_IN.name):
        for both in (f"{DROP_IN}:{preload}", f"{preload}:{DROP_IN}"):
            env = {"LD_PRELOAD": both, "TOPORANK_GRAPH": across(4)[1]}
            done = run(PRETEND, "2,2", EXAMPLES / "four_ranks", env=env)
            assert done.stdout.count("same node") == 4 and "toporank: placed" in done.stderr


def test_one_run_inside_another_ends_with_one_line():
    done = toporank("run", "--", TOPORANK, "run", *across(4), "--", PRETEND, "2,2", TALK)
    assert own_line(done).startswith("placed")


def test_a_program_built_with_asan_starts_and_is_placed():
    run(MPICC, "-w", "-fsanitize=address", TALK_SOURCE, "-o", "talk")
    name, value = "ASAN_OPTIONS", "detect_leaks=0"
    given = ("-genv", name, value) if FAMILY == "mpich" else ("-x", f"{name}={value}")
    env = {"LD_PRELOAD": str(DROP_IN), name: value, "TOPORANK_GRAPH": across(4)[1]}
    assert pairs_share_hosts(run(PRETEND, "2,2", *given, "./talk", env=env))
    assert pairs_share_hosts(run(PRETEND, "2,2", "env", f"{name}={value}", "./talk", env=env))


def test_a_program_keeps_its_own_scotch_and_rand():
    if not (PROGRAMS / "own_scotch").exists():
        pytest.skip("there is no shared Scotch for the program")
    done = preloaded("6,6", PROGRAMS / "own_scotch", flags=("--mapper", "scotch", "--guard", "off"))
    assert done.stdout == "width kept 1, parted 1, rand kept 1\n"
    assert "moved" in own_lines(done)[0]


def test_run_keeps_a_preload_and_passes_on_the_status_and_signals():
    script = 'echo "$LD_PRELOAD $TOPORANK_EFFORT"; exit 7'
    env = {"LD_PRELOAD": "libm.so.6"}
    done = toporank("run", "--effort", "fast", "--", "sh", "-c", script, env=env, status=7)
    assert done.stdout == f"{DROP_IN.resolve()}:libm.so.6 fast\n"
    assert "cannot run" in own_line(toporank("run", "--", "no-such-launcher", status=127))
    toporank("run", "--", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)

    script = 'trap "exit 42" TERM; echo ready; for i in $(seq 300); do sleep 0.1; done'
    with subprocess.Popen([TOPORANK, "run", "--", "sh", "-c", script], stdout=-1) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=20) == 42
    assert list(Path().iterdir()) == []
