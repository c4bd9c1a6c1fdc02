"""Each way of getting toporank, used from outside the checkout on the four-rank case."""

import re
import shutil
from pathlib import Path

import pytest
from support import (
    BUILD,
    FAMILY,
    IS_DEBIANS_MPI,
    PRETEND,
    ROOT,
    assert_four_ranks_reordered,
    own_lines,
    run,
    write,
)

pytestmark = pytest.mark.skipif(FAMILY != "mpich", reason="packaging is tested once, with MPICH")

CONSUMER = """cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)
{}
add_executable(four_ranks four_ranks.c)
target_link_libraries(four_ranks toporank::reorder)
add_executable(caller caller.cpp)
target_link_libraries(caller toporank::toporank)
"""
CALLER = """#include <toporank/toporank.hpp>
int main() {
  MPI_Init(nullptr, nullptr);
  const int moved = toporank::report(toporank::cart_create(MPI_COMM_WORLD, {4})).moved;
  MPI_Finalize();
  return moved == 2 ? 0 : 1;
}
"""
QUICK = ("-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")


@pytest.fixture
def prefix():
    run("cmake", "--install", BUILD, "--prefix", Path("first").resolve())
    return Path("first").rename("moved").resolve()


def build_and_run_consumer(finding, *flags):
    shutil.copy(ROOT / "examples/four_ranks.c", ".")
    write("caller.cpp", CALLER)
    write("CMakeLists.txt", CONSUMER.format(finding))
    run("cmake", "-B", "b", *QUICK, *flags)
    run("cmake", "--build", "b", "--target", "four_ranks", "caller", timeout=800)
    assert_four_ranks_reordered(run(PRETEND, "2,2", "b/four_ranks"))
    run(PRETEND, "--cyclic", "2,2", "b/caller")


def assert_advisor_finds_its_drop_in(prefix):
    launch = (PRETEND, "2,2", BUILD / "examples/four_ranks")
    lines = [own_lines(run(prefix / "bin/toporank", "place", "--", *launch))[-1] for _ in range(2)]
    assert "learnt" in lines[0] and "placed" in lines[1]


def test_find_package_in_a_moved_prefix(prefix):
    build_and_run_consumer("find_package(toporank 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_advisor_finds_its_drop_in(prefix)
    for name in ("libtoporank.so", "libtoporank_pmpi.so", "libtoporank_reorder.so"):
        assert f"soname: [{name}.0]" in run("readelf", "-d", next(prefix.rglob(name))).stdout


def test_the_fortran_target_brings_its_mpi(prefix):
    if not (BUILD / "examples/heat3d_fortran").exists():
        pytest.skip("this build has no Fortran")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.25)\nproject(consumer Fortran)\n"
        f"find_package(toporank REQUIRED)\nadd_executable(heat {ROOT}/examples/heat3d.f90)\n"
        "target_link_libraries(heat toporank::fortran)\n",
    )
    run("cmake", "-B", "b", *QUICK, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "b")
    assert run(PRETEND, "2,2", "b/heat").stdout


def test_pkg_config(prefix):
    folder = next(prefix.rglob("pkgconfig"))

    def flags(name):
        found = run("pkg-config", "--cflags", "--libs", name, env={"PKG_CONFIG_PATH": str(folder)})
        return found.stdout.split()

    run("cc", ROOT / "examples/four_ranks.c", "-o", "four_ranks", *flags("toporank_reorder"))
    assert_four_ranks_reordered(run(PRETEND, "2,2", "./four_ranks"))
    run("c++", "-std=c++17", write("caller.cpp", CALLER), "-o", "caller", *flags("toporank"))
    run(PRETEND, "--cyclic", "2,2", "./caller")


def test_the_module_file_sets_the_paths_of_a_moved_prefix(prefix):
    modulecmd = shutil.which("modulecmd")
    if not modulecmd:
        pytest.skip("Environment Modules is not installed")
    script = f'eval "$({modulecmd} sh load toporank)"; command -v toporank; '
    script += "pkg-config --exists toporank; LD_PRELOAD=libtoporank_reorder.so env true; "
    script += 'echo "$MANPATH"'
    Path("site/toporank").mkdir(parents=True)
    Path("site/toporank/1").symlink_to(next(prefix.glob("share/modulefiles/toporank/*")))
    for modules in (prefix / "share/modulefiles", Path("site").resolve()):
        done = run("sh", "-ec", script, env={"MODULEPATH": str(modules)})
        command, manuals = done.stdout.split()
        assert command == f"{prefix}/bin/toporank" and done.stderr == ""
        assert "" in manuals.split(":")  # Which stands for the system's own.


def test_shell_completion(prefix):
    def completions(*words):
        script = '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _toporank "$1"'
        arguments = (prefix / "share/bash-completion/completions/toporank", prefix / "bin/toporank")
        return run(
            "bash", "-c", script + '; echo "${COMPREPLY[@]}"', *arguments, *words
        ).stdout.split()

    assert completions("r") == ["run", "record"]
    assert sorted(completions("run", "--pr")) == ["--preload", "--profile"]
    assert completions("map", "--effort", "") == ["default", "fast", "high"]
    assert completions("map", "--format", "hy") == ["hydra", "hydra-rankmap"]
    assert completions("run", "--allow", "") == ["gpus", "rank_variable", "environment"]
    assert completions("run", "--", "mpirun", "--pr") == []


@pytest.mark.skipif(not IS_DEBIANS_MPI, reason="this build is not of Debian's packages")
def test_debian_package():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
    (package,) = Path().glob("toporank_0.2.0_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert {"mpich", "libmpich-dev", "libmpich12", "libhwloc15"} <= set(
        re.findall(r"[\w-]+", depends)
    )
    assert "scotch" not in depends and "openmpi" not in depends
    run("dpkg-deb", "--extract", package, "root")
    assert_advisor_finds_its_drop_in(Path("root/usr").resolve())


def test_fetch_content_from_a_git_url():
    leave_out = shutil.ignore_patterns(".git", "build*")
    source = shutil.copytree(ROOT, Path("source").resolve(), ignore=leave_out)
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "snapshot"]):
        run("git", "-C", source, *step)
    build_and_run_consumer(
        "include(FetchContent)\n"
        f"FetchContent_Declare(toporank GIT_REPOSITORY {source.as_uri()} GIT_TAG main)\n"
        "FetchContent_MakeAvailable(toporank)",
        "-DTOPORANK_MPI_COMPILERS=",
    )


def test_the_advisor_configures_alone_where_there_is_no_mpi():
    flags = ("-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON", "-DBUILD_TESTING=OFF")
    assert "only the advisor" in run("cmake", "-S", ROOT, "-B", "b", *QUICK, *flags).stdout
    steps = run("ninja", "-C", "b", "-t", "commands").stdout
    assert "bin/toporank" in steps and "/mpich" not in steps and "src/runtime" not in steps
