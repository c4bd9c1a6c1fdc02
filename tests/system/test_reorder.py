"""reorder=1: roles change for a program that is declared, and for no other."""

import re

import pytest
from support import (
    DROP_IN,
    EXAMPLES,
    MPICC,
    PRETEND,
    PROGRAMS,
    REORDER,
    ROOT,
    SANITIZER_FLAGS,
    assert_four_ranks_reordered,
    built,
    caller,
    own_line,
    own_lines,
    placing,
    preloaded,
    run,
)

FOUR = ("2,2", EXAMPLES / "four_ranks")
DECLARED = {"LD_PRELOAD": str(REORDER)}
RING = [(0, 3), (1, 0), (2, 1), (3, 2)]
BINDINGS = ["MPIF_H", "USE_MPI", "USE_MPI_F08"]


def heard(done):
    return sorted((int(a), int(b)) for a, b in re.findall(r"part (\d+) heard (\d+)", done.stdout))


def test_the_reorder_library_permutes_the_first_call_and_says_so_in_one_line(tmp_path):
    assert run(PRETEND, *FOUR).stdout.count("across the network") == 4
    done = run(PRETEND, *FOUR, env=DECLARED)
    assert_four_ranks_reordered(done)
    assert "off-node traffic 4000 -> 0" in own_line(done) and "TOPORANK_MODE=off" in own_line(done)
    assert list(tmp_path.iterdir()) == []


def test_the_reorder_library_says_why_no_rank_moves():
    assert "no rank moved: " in own_line(run(PRETEND, "4", FOUR[1], env=DECLARED))


def test_linking_declares_as_well_as_preloading_also_under_the_drop_in():
    linked = ("2,2", PROGRAMS / "four_ranks_reorder")
    assert_four_ranks_reordered(run(PRETEND, *linked))
    for _ in range(2):
        assert_four_ranks_reordered(placing(*linked))
    for order in (f"{REORDER}:{DROP_IN}", f"{DROP_IN}:{REORDER}"):
        assert_four_ranks_reordered(run(PRETEND, *FOUR, env={"LD_PRELOAD": order}))


def test_the_option_guard_declares():
    assert_four_ranks_reordered(preloaded(*FOUR, flags=("--guard", "off")))


@pytest.mark.parametrize("program", [FOUR[1], PROGRAMS / "four_ranks_pmpi"])
def test_an_undeclared_program_is_told_how_to_declare_and_is_placed_only_on_request(program):
    def launch(**env):
        preload = {"LD_PRELOAD": str(DROP_IN)} if program == FOUR[1] else {}
        forwarded = ("env", *(f"{name}={value}" for name, value in env.items()))
        return run(PRETEND, "2,2", *forwarded, program, env=preload)

    for _ in range(2):
        watched = launch()
        assert watched.stdout == run(PRETEND, *FOUR).stdout
        hint, closing = own_lines(watched)
        assert "not reordered" in hint and "TOPORANK_GUARD=off" in hint and "learnt" in closing
    placed = launch(TOPORANK_MODE="place")
    assert_four_ranks_reordered(placed)
    assert own_lines(placed)[-1].startswith("toporank: placed: moved 2 of 4 ranks")


@pytest.mark.parametrize("shape", ["never_asks", "ignores_rank", "reads_neighbours", "hangs"])
def test_a_program_that_keeps_its_old_rank_stays_right(shape):
    for _ in range(2):
        assert heard(placing("--cyclic", "2,2", PROGRAMS / "callers", shape)) == RING


def test_the_shapes_that_an_inferring_guard_got_wrong():
    source = ROOT.parent / "shared/faults/callers.c"
    if not source.exists():
        pytest.skip("the reference material is not beside the checkout")
    run(MPICC, "-w", source, "-o", "callers", *SANITIZER_FLAGS)
    cases = re.findall(r'CASE\("(.*)"\)', source.read_text())
    assert len(cases) == 8
    for case in cases:
        runs = [placing("4,4", "./callers", case) for _ in range(2)]
        assert [done.stdout for done in runs] == ["ok\n", "ok\n"]


def test_verbosity_and_modes():
    def launch(*command, **options):
        env = DECLARED | {f"TOPORANK_{name.upper()}": value for name, value in options.items()}
        return run(PRETEND, *command, *FOUR, env=env)

    assert own_lines(launch(verbose="0")) == []
    advised = launch(mode="advise")
    assert "would move 2 of 4" in advised.stderr and "same node" not in advised.stdout
    settled = launch("--cyclic", verbose="2").stderr
    assert "launch order is already best" in settled and "4 slots in 2 nodes" in settled
    misspelt = launch(mdoe="off")
    assert_four_ranks_reordered(misspelt)
    assert "'TOPORANK_MDOE' is not an option" in own_lines(misspelt)[0]


def test_ranks_with_different_options_do_not_hang():
    script = 'case "$PMI_RANK$OMPI_COMM_WORLD_RANK" in 3) export "$1";; esac; exec "$0"'
    for setting in ("TOPORANK_MODE=place", "TOPORANK_MODE=record", "TOPORANK_CONSTRUCTORS=all"):
        done = preloaded("2,2", "sh", "-c", script, FOUR[1], setting, flags=("--guard", "off"))
        assert re.search("disagree on .*the option", own_lines(done)[-1])
        assert "same node" not in done.stdout


@pytest.mark.parametrize("example", ["heat3d", "heat3d_fortran", "mesh_halo"])
def test_examples_give_identical_fields_with_and_without_reordering(example):
    command = ("--cyclic", "3,3,3,3", built(EXAMPLES / example))

    def checksum(done):
        return re.search(r"checksum (\w+)", done.stdout)[1]

    def launch(mode):
        done = run(PRETEND, *command[:-1], "env", f"TOPORANK_MODE={mode}", command[-1])
        return checksum(done), bool(own_lines(done))

    plain = launch("off")
    assert not plain[1]
    assert launch("reorder")[0] == plain[0]
    assert launch("scramble") == (plain[0], True)
    placed = preloaded(*command, flags=("--grid", 12))
    assert checksum(placed) == plain[0] and "placed" in own_lines(placed)[-1]


def test_the_halo_example_checks_itself():
    done = preloaded("4,4,4,4", EXAMPLES / "halo", flags=("--mode", "scramble"))
    assert done.stdout.startswith("0 of 16 roles differ") and "scrambled" in own_lines(done)[0]


def test_the_fortran_module():
    assert "all well" in run(PRETEND, "2,2", built(PROGRAMS / "fortran_module")).stdout


def assert_ring_reordered(done):
    assert heard(done) == RING
    moved = re.findall(r"part (\d+) heard \d+ in process (?!\1)", done.stdout)
    assert len(moved) == 2 and "moved 2 of 4" in own_line(done)


@pytest.mark.parametrize("name", [*(f"fortran_{binding}" for binding in BINDINGS), "caller.py"])
def test_every_language_is_reordered_if_declared_and_only_then(name):
    command = ("--cyclic", "2,2", *caller(name))
    assert_ring_reordered(run(PRETEND, *command, "adopts", env=DECLARED))
    assert heard(placing(*command, "broadcasts")) == RING


@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran_can_link_the_reorder_library(binding):
    program = built(PROGRAMS / f"fortran_linked_{binding}")
    assert_ring_reordered(run(PRETEND, "--cyclic", "2,2", program, "adopts"))


@pytest.mark.parametrize("shape", ["cart_adopts", "old_graph"])
def test_cartesian_and_graph_constructors_move_only_if_asked_and_agree_with_their_maps(shape):
    command = ("2,2,2,2", PROGRAMS / "callers", shape)
    if shape == "cart_adopts":
        hint = own_line(run(PRETEND, *command, env=DECLARED))
        assert "not reordered" in hint and "verify" in hint and "TOPORANK_CONSTRUCTORS=all" in hint
    for mode, word in (("reorder", "moved"), ("scramble", "scrambled")):
        done = preloaded(*command, flags=("--constructors", "all", "--mode", mode))
        assert word in own_lines(done)[0]
        assert heard(done) == [(rank, (rank - 1) % 8) for rank in range(8)]


def test_a_call_takes_few_collectives():
    env = {"LD_PRELOAD": f"{REORDER}:{PROGRAMS}/libguest_COLLECTIVES.so"}
    done = run(PRETEND, "2,2", PROGRAMS / "calls_again", env=env)
    totals = [0, *sorted(set(map(int, re.findall(r"collectives (\d+)", done.stderr))))]
    first, changed, same, without_reorder = (b - a for a, b in zip(totals, totals[1:]))
    assert first <= 14 and same < changed <= 9 and without_reorder == 1
