"""Jobs on a real Slurm."""

from pathlib import Path
from types import SimpleNamespace

from support import (
    PROGRAMS,
    TALK,
    TOPORANK,
    advice_for_two_hosts,
    column,
    on_slurm,
    own_line,
    pairs_share_hosts,
    write,
)

BATCH_SCRIPT = f"""#!/bin/sh
#SBATCH --ntasks=8
{TOPORANK} $1 -- srun $2 {TALK} <job.sh
"""
SUBMISSIONS = """set -e
needed=LD_LIBRARY_PATH,TMPDIR,OMPI_MCA_btl,OMPI_MCA_pml,OMPI_MCA_mpi_yield_when_idle
sbatch --wait -o first -w node[1-2] --ntasks-per-node=4 job.sh run
sbatch --wait -o second -w node[3-6] --ntasks-per-node=2 job.sh place
sbatch --wait -o narrow -w node[2-3] --ntasks-per-node=4 job.sh place --export=$needed
"""


def output(name):
    text = Path(name).read_text()
    return SimpleNamespace(stdout=text, stderr=text)


def test_the_advisors_srun_line_puts_ranks_where_it_says():
    line, expected = advice_for_two_hosts("slurm", PROGRAMS / "where", is_bound=True)
    write("job.sh", f"#!/bin/sh\n{line}\n")
    on_slurm("sbatch --wait -o out -e errors -w node[1-2] --ntasks-per-node=2 job.sh")
    assert sorted(Path("out").read_text().splitlines()) == expected


def test_the_second_job_is_placed_on_other_nodes():
    write("job.sh", BATCH_SCRIPT)
    on_slurm(SUBMISSIONS)
    first, second, narrow = map(output, ("first", "second", "narrow"))
    assert "'toporank place' gets it" in own_line(first) and not pairs_share_hosts(first)
    assert not set(column(first, "host")) & set(column(second, "host"))
    for later in (second, narrow):
        assert own_line(later).startswith("placed") and pairs_share_hosts(later)
