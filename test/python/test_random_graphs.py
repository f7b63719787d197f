"""Random graphs give what their model does, fused or not, wherever their inputs end."""

import numpy as np
import pytest

from harness import OUTER_LEVELS
from generator.graphs import Graph


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("seed", range(12))
def test_a_graph_agrees_with_its_model(dsp, seed, level):
    graph, rng = Graph(seed), np.random.default_rng(seed)
    input_sets = [{f"x{i}": rng.integers(100, size=rng.integers(most))
                   for i in range(len(graph.inputs))}
                  for most in (1, 20, 200, 3000)]
    runs = dsp.run_each(graph.source(), input_sets, level, results=len(graph.outputs))
    for inputs, results in zip(input_sets, runs):
        assert [result.tolist() for result in results] == graph.run(inputs.values())
