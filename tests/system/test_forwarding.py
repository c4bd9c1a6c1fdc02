"""Every rank gets the drop-in and its options, although the remote shell drops the environment."""

import re
import shutil
from pathlib import Path

import pytest
from support import (
    DROP_IN,
    FAMILY,
    HOSTS,
    MPIEXEC,
    PRETEND,
    PROGRAMS,
    TALK,
    column,
    pairs_share_hosts,
    run,
    toporank,
    write,
)

# The stencil has the characters that Open MPI's lists cannot hold.
OPTIONS = {"TOPORANK_GRID": "2x2", "TOPORANK_STENCIL": "1,0=9;0,1=1", "TOPORANK_SEED": "5"}
ON_HOSTS = f"{HOSTS[0]}:2,{HOSTS[1]}:2"
RAW = (PRETEND, "--raw", *(("-hosts", ON_HOSTS) if FAMILY == "mpich" else ("-H", ON_HOSTS)))
UNBOUND = () if FAMILY == "mpich" else ("--bind-to", "none")
only_open_mpi = pytest.mark.skipif(FAMILY != "openmpi", reason="these are Open MPI's flags")


def launch(*arguments, env=None):
    return toporank("run", "--", *RAW, *UNBOUND, *arguments, env=OPTIONS | (env or {}))


def test_the_remote_shell_drops_the_environment():
    done = run(PRETEND, "2,2", TALK, env={"LABEL": "local"})
    assert set(column(done, "label")) == {"local" if FAMILY == "mpich" else "-"}


def test_behind_another_command_in_a_script_and_under_a_bare_preload():
    write("job.sh", f"cd /; nice {PRETEND} 2,2 {TALK}\n")
    assert pairs_share_hosts(toporank("run", "--", "nice", "sh", "job.sh", env=OPTIONS))
    assert pairs_share_hosts(run(PRETEND, "2,2", TALK, env=OPTIONS | {"LD_PRELOAD": str(DROP_IN)}))


def test_a_preload_that_only_this_host_finds_by_its_name():
    env = {"LD_PRELOAD": DROP_IN.name, "LD_LIBRARY_PATH": str(DROP_IN.parent)}
    assert pairs_share_hosts(run(PRETEND, "2,2", TALK, env=OPTIONS | env))


def test_only_sruns_own_export_is_extended():
    srun = shutil.copy(shutil.which("echo"), "./srun")
    done = toporank("run", "--", srun, "-p", "all", "--export=NONE", "app", "--export=csv")
    assert re.fullmatch(
        "-p all --export=LD_PRELOAD,\\S*TOPORANK_\\S* app --export=csv\n", done.stdout
    )


def test_several_binaries():
    shutil.copy(TALK, "other")
    done = launch("-n", 1, "./other", ":", *(() if FAMILY == "mpich" else RAW[2:]), "-n", 3, TALK)
    assert pairs_share_hosts(done)


@only_open_mpi
@pytest.mark.parametrize(
    "flags, env",
    [
        (("-x", "LABEL=mine"), {}),
        (("--mca", "mca_base_env_list", "LABEL=mine"), {}),
        ((), {"OMPI_MCA_mca_base_env_list": "LABEL=mine"}),
        (("--tune", "tune.conf"), {}),
    ],
)
def test_beside_the_users_own_forwarding(flags, env):
    write("tune.conf", "-x LABEL=mine\n")
    done = launch(*flags, "-n", 4, TALK, env=env)
    assert pairs_share_hosts(done) and set(column(done, "label")) == {"mine"}


@only_open_mpi
def test_beside_the_users_parameter_file():
    Path(".openmpi").mkdir()
    write(".openmpi/mca-params.conf", "orte_launch_agent = env LABEL=mine orted\n")
    done = launch("-n", 4, TALK, env={"HOME": str(Path.cwd())})
    assert pairs_share_hosts(done) and set(column(done, "label")) == {"mine"}


def test_beside_a_preload_on_the_launchers_command_line():
    other = f"{PROGRAMS}/libcounting_profiler.so:{PRETEND.parent}/libtestbed_wait.so"
    flags = ("-genv", "LD_PRELOAD", other) if FAMILY == "mpich" else ("-x", f"LD_PRELOAD={other}")
    done = launch(*flags, "-n", 4, TALK)
    assert pairs_share_hosts(done) and done.stderr.count("profiler saw") == 4


@only_open_mpi
def test_beside_a_preload_in_the_users_list():
    other = f"LD_PRELOAD={PROGRAMS}/libcounting_profiler.so:{PRETEND.parent}/libtestbed_wait.so"
    for done in (
        launch("--mca", "mca_base_env_list", f"LABEL=mine;{other}", "-n", 4, TALK),
        launch("-n", 4, TALK, env={"OMPI_MCA_mca_base_env_list": other}),
    ):
        assert pairs_share_hosts(done) and done.stderr.count("profiler saw") == 4


def test_the_programs_own_arguments_stay_as_typed():
    words = "-x LD_PRELOAD=a -env ASAN_OPTIONS b --mca mca_base_env_list A -genvnone -genvlist A z"
    # The job outlives its input, so that the launcher never writes to one that has ended.
    echo = ("sh", "-c", 'cat; echo "$@"', "echo")
    assert launch("-n", 1, *echo, *words.split()).stdout == words + "\n"


@pytest.mark.skipif(FAMILY != "mpich", reason="these are Hydra's flags")
@pytest.mark.parametrize(
    "flags, env",
    [
        ("-genvnone -n 1 env", {}),
        ("-genvlist A -n 1 env", {}),
        ("-n 1 true : -envnone -n 1 env", {}),
        ("-configfile job.conf", {}),
        ("-n 1 env", {"HYDRA_ENV": "none"}),
    ],
)
def test_hydra_filters_let_the_preload_through(flags, env):
    write("job.conf", "-envnone -n 1 env\n")
    write("rsh", '#!/bin/sh\nshift\nexec env -i sh -c "$*"\n')
    Path("rsh").chmod(0o755)
    rsh = ("-launcher", "rsh", "-launcher-exec", "./rsh")
    command = (MPIEXEC, *rsh, "-localhost", "127.0.0.1", "-hosts", HOSTS[0], *flags.split())
    done = toporank("run", "--", *command, env=OPTIONS | env | {"LABEL": "mine"})
    assert "libtoporank_pmpi" in done.stdout and "TOPORANK_SEED=5" in done.stdout
    assert "LABEL" not in done.stdout
