"""`scripts/test-python` runs these in Blender's Python, and sets `DRAPERY_EXTENSION` to the built extension."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))
import stage

stage.install(os.environ["DRAPERY_EXTENSION"])


@pytest.fixture
def pictures():
    return Path(os.environ["DRAPERY_PICTURES"])


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = exitstatus


def pytest_unconfigure(config):
    stage.leave(config.exit_status)
