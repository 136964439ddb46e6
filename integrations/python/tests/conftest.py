"""`scripts/test-python` runs these on the installed wheel, and sets `DRAPERY` to the command that cargo built."""

import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    def run(*arguments, program=os.environ["DRAPERY"]):
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
