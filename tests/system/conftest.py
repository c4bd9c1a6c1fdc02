from pathlib import Path

import pytest

ENVIRONMENT = (Path(__file__).parents[1] / "environment").read_text().splitlines()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_the_tests_environment(monkeypatch):
    for line in ENVIRONMENT:
        if not line.startswith("#"):
            monkeypatch.setenv(*line.split("=", 1))
