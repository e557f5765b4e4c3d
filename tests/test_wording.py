import numpy as np

from rankagg_graph.model.wording import amount, as_shown


def test_many_figures_round_as_each_does_alone():
    random = np.random.default_rng(0)
    halfway = (random.integers(1000, 10_000, 5000) + 0.5) * 10.0 ** random.integers(-13, 3, 5000)
    edges = [0, -0.0, np.nan, np.inf, -np.inf, 1e-9, 999.95, 999.96, 1e3, 1e15, 0.1, 1e-300, 1e300]
    values = np.r_[random.lognormal(0, 15, 20_000) * random.choice([-1, 1], 20_000), halfway, edges]
    np.testing.assert_array_equal(as_shown(values), [float(amount(each).replace(",", "")) for each in values])
