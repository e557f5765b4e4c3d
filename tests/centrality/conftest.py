import pytest

from rankagg_graph.centrality.engine import Engine


@pytest.fixture(params=["elimination", "search"], scope="class")
def engine(request):
    """Small networks always eliminate well, so the search has to be asked for."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "search":
            patch.setattr(Engine, "plan", None)
        yield
