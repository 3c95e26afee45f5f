import math

from hypothesis import given
from hypothesis import strategies as st

from trtmatrix.triage.reduce.search import minimize


def searched(count, fails):
    kept, trials = frozenset(range(count)), set()

    def attempt(sets):
        nonlocal kept
        for nodes in map(frozenset, sets):
            if nodes and len(nodes) < len(kept):
                trials.add(nodes)
                if fails(nodes):
                    kept = nodes
                    return kept
        return None

    minimize(list(range(count)), attempt)
    return kept, len(trials)


@given(st.integers(1, 300), st.data())
def test_it_finds_just_the_nodes_that_are_needed(count, data):
    needed = data.draw(st.frozensets(st.integers(0, count - 1), min_size=1, max_size=5))
    assert searched(count, needed.issubset)[0] == needed


@given(st.integers(2, 40), st.integers())
def test_no_single_node_can_be_taken_even_where_failing_is_erratic(count, seed):
    def fails(nodes):
        return len(nodes) == count or hash((seed, *sorted(nodes))) % 4 == 0

    kept, _ = searched(count, fails)
    assert len(kept) == 1 or not any(fails(kept - {each}) for each in kept)


@given(st.integers(0, 9996))
def test_a_few_neighbours_among_ten_thousand_take_few_trials(first):
    assert searched(10_000, set(range(first, first + 4)).issubset)[1] < 5 * math.log2(10_000)
