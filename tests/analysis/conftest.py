import pytest
from analysis.recordings import unpack


@pytest.fixture
def recorded(tmp_path_factory):
    return lambda name: unpack(name, tmp_path_factory.mktemp(name))
