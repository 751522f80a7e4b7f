"""Bins and tiles, for any number of axes."""

import numpy as np
import pytest

from rlplay.core.picture import Axis
from rlplay.worlds.real_states import MAP_SIDE, TILINGS, most_bins, new_bins, new_tiles

SQUARE = Axis("x", 0, 1), Axis("y", -2, 2)


@pytest.mark.parametrize("axes", [1, 2, 4, 7])
def test_each_bin_has_a_row_and_a_name_of_its_own_in_a_table_of_one_size(axes):
    counts = (1, 2, 3, most_bins(axes) - 1, most_bins(axes))
    assert len({new_bins([SQUARE[0]] * axes, count).size for count in counts}) == 1
    for count in counts:
        bins = new_bins([SQUARE[0]] * axes, count)
        assert len(np.unique(bins.all)) == count**axes and bins.all.max() < bins.size
        for i in range(count):
            s = bins.number([(i + 0.5) / count] * axes)
            assert s == bins.all[(i,) * axes]
            assert bins.name(s) == f"({','.join([str(i + 1)] * axes)})"


def test_a_number_beyond_its_range_counts_as_the_end():
    bins, tiles = new_bins(SQUARE, 4), new_tiles(SQUARE, 1)
    assert bins.name(bins.number((7, -9))) == bins.name(bins.number((1, -2))) == "(4,1)"
    assert tiles.inputs[tiles.number((7, -9))].tolist() == [1, -1]


def test_near_states_share_more_tiles_and_actions_share_none():
    tiles = new_tiles(SQUARE, 2)
    here, near, far = (set(tiles.weights[tiles.number((x, 0)), 0]) for x in (0.5, 0.55, 0.7))
    assert len(here) == TILINGS > len(here & near) > len(here & far) == 0
    assert not set(tiles.weights[:, 0].flat) - {0} & set(tiles.weights[:, 1].flat)


def test_the_map_holds_the_tiles_of_the_states_that_it_shows():
    tiles = new_tiles(SQUARE, 2)
    s = tiles.number((3.5 / MAP_SIDE, -2 + 4 * 20.5 / MAP_SIDE))
    assert np.array_equal(tiles.weights[s], tiles.weights[tiles.all[3, 20]])


@pytest.mark.parametrize("axes", [1, 2, 4, 20])
def test_each_tiling_uses_only_its_own_weights(axes):
    tiles = new_tiles([SQUARE[0]] * axes, 2)
    features = tiles.features(["a", "b"])
    for x in (0, 0.3, 1):
        for (a, k), m in np.ndenumerate(features.index[tiles.number([x] * axes)]):
            name = features.weight_name(m)
            assert name.startswith(f"tile {k + 1}-") and name.endswith("ab"[a])
