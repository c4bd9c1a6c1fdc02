"""The model of collectives beside the byte counters of a cluster in network namespaces."""

import subprocess
import sys

import pytest
from support import CLUSTER, IS_DEBIANS_MPI, ROOT

sys.path.append(str(ROOT / "bench"))
from collectives import KINDS, UNEVEN, WORLD, Case, compare, forms_of  # noqa: E402
from collectives import measure, scattered, wire_bytes_of  # noqa: E402

ON_CLUSTER = ("env", "CLUSTER_TIMEOUT=120", CLUSTER, "with", 4, "10gbit")
# Blocks of this size are long to both MPIs.
SHORT, LONG = 1024, 32768
WITH_ONE_BUFFER = "bcast reduce allreduce scan exscan".split()
WITH_DATA = [kind for kind in KINDS if kind != "barrier" and "alltoall" not in kind]


@pytest.fixture(autouse=True)
def needs_namespaces():
    if not IS_DEBIANS_MPI:
        pytest.skip("the model is exact only for MPICH 4.0 to 4.2 and Open MPI 4.1")
    if subprocess.run([CLUSTER, "with", "1", "1gbit", "true"], timeout=60).returncode == 77:
        pytest.skip("network namespaces are not permitted here")


def error_in(case, predicted, sent):
    """As a share of what is allowed."""
    if case.bytes >= LONG:
        # The model has no header for each packet of a long message.
        return abs(predicted / sent.payload - 1) / 0.04
    # Whether TCP acknowledges a message in a packet of its own depends on timing.
    return abs(predicted / sent.on_wire - 1) / (0.15 if case.bytes else 0.35)


def assert_as_predicted(cases, results_for):
    # A starved TCP sends segments again, so a case is wrong only if it is wrong each time.
    for _attempt in range(4):
        results = results_for(cases, ON_CLUSTER)
        cases = [case for case in cases if error_in(case, *results[case]) > 1]
        if not cases:
            return
    pytest.fail("\n".join(f"{case}: {results[case]}" for case in cases))


def test_each_collective_sends_what_the_model_says():
    cases = forms_of("barrier", 0, WORLD) + forms_of("barrier", 0, scattered(WORLD))
    for kind in WITH_DATA:
        cases += forms_of(kind, SHORT, scattered(WORLD))
        size = 2 * LONG if kind in WITH_ONE_BUFFER else LONG
        cases += forms_of(kind, size, scattered(UNEVEN))
        for group in (WORLD, scattered(WORLD)):
            cases += [case for case in forms_of(kind, size, group) if case.trait == "plain"]
    assert_as_predicted(cases, compare)


@pytest.mark.parametrize(
    "case",
    [
        Case("alltoall", 256, scattered(WORLD)),
        Case("alltoall", SHORT, WORLD, is_nonblocking=True),
        Case("allreduce", 2 * LONG, WORLD, is_nonblocking=True, trait="in-place"),
        Case("reduce", LONG, scattered(WORLD), trait="noncommutative"),
    ],
    ids=lambda case: case.name,
)
def test_a_recording_holds_all_that_the_model_needs(case):
    def as_recorded(cases, cluster):
        (sent,) = measure(cases, cluster)
        return {case: (wire_bytes_of("run") / (case.calls + 1), sent)}

    assert_as_predicted([case], as_recorded)
