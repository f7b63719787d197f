"""Fixtures shared by the black-box tests."""

import pytest

pytest.register_assert_rewrite("harness")

from harness import Workspace  # noqa: E402 (assertions are rewritten only in a later import)


@pytest.fixture
def dsp(tmp_path):
    """dsp-opt, working in a directory of the test's own."""
    return Workspace(tmp_path)
