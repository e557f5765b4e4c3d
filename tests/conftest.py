from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """Large public data sets, which live beside the checkout where they are present."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the large data sets are not beside this checkout")
    return folder
