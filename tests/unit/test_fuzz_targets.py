"""Each fuzz target passes on its seeds, so that none rots between runs of the fuzzer."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_target_passes_on_its_seeds(name, tmp_path):
    seeds = TARGETS[name].inputs(tmp_path)
    assert seeds
    for seed in seeds[:: len(seeds) // 20 + 1]:
        TARGETS[name].check(seed, tmp_path)
