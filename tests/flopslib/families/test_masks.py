"""Each closed form against a count of the keys of every query."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flopslib.masks import ChunkedPairs, CompressedPairs, SelectedBlockPairs, SelectedPairs
from flopslib.workload import Batch

documents, sizes = st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(1, 9)


def positions(lengths):
    return [position for length in lengths for position in range(length)]


@given(documents, sizes)
def test_chunks(lengths, chunk):
    pairs = sum(key // chunk == query // chunk for query in positions(lengths) for key in range(query + 1))
    assert ChunkedPairs(chunk).total(Batch(lengths)) == pairs


@given(documents, sizes)
def test_selected_keys(lengths, top_k):
    assert SelectedPairs(top_k).total(Batch(lengths)) == sum(min(query + 1, top_k) for query in positions(lengths))


@given(documents, sizes, sizes)
def test_selected_blocks(lengths, block, top_k):
    pairs = sum(query // block - key // block < top_k for query in positions(lengths) for key in range(query + 1))
    assert SelectedBlockPairs(block, top_k).total(Batch(lengths)) == pairs


@given(documents, sizes, st.none() | sizes, st.integers(0, 9))
def test_compressed_keys(lengths, rate, top_k, window):
    pairs = sum(len(range((query + 1) // rate)[:top_k]) + min(query + 1, window) for query in positions(lengths))
    assert CompressedPairs(rate, top_k, window).total(Batch(lengths)) == pairs


@pytest.mark.parametrize("longest", [5000, 2**23, 2**40])
@pytest.mark.parametrize("size", [7, 2**40])
def test_many_documents_add_up_as_single_ones_do(longest, size):
    lengths = [longest - 3 * index for index in range(250)]
    for mask in ChunkedPairs(size), SelectedBlockPairs(size, size), CompressedPairs(size, size, 5):
        assert mask.total(Batch(lengths)) == sum(mask.total(Batch([length])) for length in lengths)
