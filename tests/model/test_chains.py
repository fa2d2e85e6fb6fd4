import pytest

from tests.model import chains


@pytest.mark.parametrize("seed", range(150))
def test_chains_of_steps_equal_brute_force(seed, tmp_path):
    chains.run(seed, tmp_path)
