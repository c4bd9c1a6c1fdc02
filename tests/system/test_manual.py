"""The commands in the README and the tutorial work, and print what those pages show."""

import os
import re
from pathlib import Path

import pytest
from support import BUILD, EXAMPLES, FAMILY, IS_DEBIANS_MPI, ROOT, on_slurm, run, write

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
MARK = "-- next command --"
# Open MPI 4 prints this now and then, with or without toporank.
LAUNCHERS_RACE = re.compile(r"(?m)^\[\S+\] plm:rsh: Warning: setpgid\(\d+,\d+\) failed in parent.*")


def commands_in(page):
    """Each command of the page's console blocks, with the output that is shown for it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    return [part.split("\n", 1) for part in re.split(r"(?m)^\$ ", blocks)[1:]]


def without_figures(text):
    """Times, paths and the bytes of collectives differ between machines and MPIs."""
    text = re.sub(r"[0-9a-f]{16}|\d[\d.]*", "N", re.sub(r"/\S*/", "", text))
    return sorted(" ".join(line.split()) for line in text.splitlines() if line.strip())


def assert_prints_what_is_shown(page, run_script, least=3):
    commands = commands_in(page)
    script = f"\necho {MARK}\n".join(command for command, _ in commands)
    outputs = LAUNCHERS_RACE.sub("", run_script(f"set -e; exec 2>&1\n{script}").stdout).split(MARK)
    assert len(outputs) == len(commands) >= least
    for (command, shown), output in zip(commands, outputs):
        assert without_figures(output) == without_figures(shown), command


def test_the_readme():
    os.symlink(BUILD, "build")
    assert_prints_what_is_shown("README.md", lambda script: run("sh", "-c", script))


def test_the_advisors_page():
    env = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    assert_prints_what_is_shown("docs/advisor.md", lambda text: run("sh", "-c", text, env=env), 1)


def test_the_tutorial():
    os.symlink(EXAMPLES / "stencil", "stencil")
    (script,) = re.findall(r"```sh\n(#!.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    write("job.sh", script)
    env = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    assert_prints_what_is_shown("docs/tutorial.md", lambda text: on_slurm(text, env))
    first, second = (re.search(r"result \S+", Path(n).read_text())[0] for n in ("1.out", "2.out"))
    assert first == second


@pytest.mark.skipif(not IS_DEBIANS_MPI, reason="the demo installs Debian's packages")
def test_the_demo():
    done = run(ROOT / "scripts/demo", env={"BUILD_DIR": str(BUILD), "MPI": FAMILY}, timeout=600)
    for part in ("moved 2 of 4", "learnt: ", "SAME", "placed: ", "checksum", "Verdict  move"):
        assert part in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
