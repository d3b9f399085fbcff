import pytest
from aiwg_files import AiwgProject


@pytest.fixture
def theirs(tmp_path):
    """A repository that is not set up yet."""
    return AiwgProject(tmp_path / "shop")


@pytest.fixture
def ours(tmp_path):
    return AiwgProject(tmp_path / "shop", use=True)
