"""No command destroys what the user has."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import FOUR_RANKS, TOPORANK, toporank, write

TOPOLOGY = "- topology: main\n  tree:\n    switches:\n      - {switch: s, nodes: 'a,b'}\n"


def files():
    return {path: path.read_text() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "arguments",
    [
        "g.mtx --switches t.yaml#main -o t.yaml",
        "g.mtx -o nodes",
        "g.mtx --machine 2x1x2 -o nodes",
        "- -o g.mtx",
        "g.mtx -o out --report ./out",
        "g.mtx -o hard",
        "g.mtx --report soft",
        "g.mtx --format slurm --program t.yaml -o t.yaml",
    ],
)
def test_an_output_never_replaces_an_input_or_another_output(arguments):
    os.link(write("g.mtx", FOUR_RANKS), "hard")
    os.symlink("g.mtx", "soft")
    write("t.yaml", TOPOLOGY)
    env = os.environ | {"PBS_NODEFILE": write("nodes", "a\na\nb\nb\n")}
    before = files()
    with open("g.mtx") as graph:
        command = [TOPORANK, "map", *arguments.split()]
        done = subprocess.run(command, stdin=graph, env=env, capture_output=True, timeout=60)
    assert done.returncode == 2 and b"already an input" in done.stderr and files() == before


def test_a_replaced_file_keeps_its_mode_and_its_other_names():
    for name in ("private", "linked"):
        Path(write(name, "old")).chmod(0o600)
    os.link("linked", "twin")
    for name in ("private", "linked"):
        toporank("map", "--grid", 4, "--machine", "2x1x2", "-o", name)
        assert Path(name).stat().st_mode & 0o777 == 0o600
    assert Path("twin").read_text() == Path("private").read_text() != "old"


def test_ctrl_c_while_writing_leaves_nothing():
    os.mkfifo("pipe")  # Opening it waits, by which time the other file has been begun.
    command = [TOPORANK, *"map --grid 4 --machine 2x1x2 -o out --report pipe".split()]
    with subprocess.Popen(command) as process:
        deadline = time.time() + 60
        while len(os.listdir()) == 1 and time.time() < deadline:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert os.listdir() == ["pipe"]
