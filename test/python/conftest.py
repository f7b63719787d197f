"""Fixtures shared by the black-box tests."""

import pytest

pytest.register_assert_rewrite("harness", "manual")

from copiers import Copier  # noqa: E402 (assertions are rewritten only in a later import)
from harness import Workspace  # noqa: E402 (assertions are rewritten only in a later import)


@pytest.fixture
def dsp(tmp_path):
    """dsp-opt, working in a directory of the test's own."""
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def copier_builds(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("copiers"))


@pytest.fixture
def copier(dsp, copier_builds):
    return Copier(dsp, copier_builds)
