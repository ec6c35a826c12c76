import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("sortal", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("sortal")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared, which are not part of the project")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORTAL_CACHE", os.environ.get("SORTAL_CACHE") or str(tmp_path_factory.mktemp("cache")))
        yield
