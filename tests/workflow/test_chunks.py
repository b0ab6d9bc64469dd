from itertools import chain

from hypothesis import given
from hypothesis import strategies as st
from nullsig.pipeline.cost import Cost
from nullsig.workflow.chunks import gaps_between, job_size, on_a_cluster, on_this_machine, split

ranges = st.builds(lambda a, n: range(a, a + n), st.integers(0, 60), st.integers(1, 30))


def cover(finished, samples, size):
    kept, gaps = gaps_between(finished, samples)
    return sorted([*kept, *chain(*(split(gap, size) for gap in gaps))], key=lambda c: c.start)


@given(st.lists(ranges), st.integers(1, 80), st.integers(1, 20), st.integers(1, 20))
def test_each_sample_is_in_one_chunk_and_a_finished_split_stands(finished, samples, size, other):
    chunks = cover(finished, samples, size)
    assert list(chain(*chunks))[:samples] == list(range(samples))
    assert chunks[-1].start < samples
    assert cover([*finished, *chunks], samples, other) == chunks


def test_cheap_samples_take_one_job_and_dear_ones_every_slot():
    assert job_size(999, Cost(1e-4, 100), on_this_machine(64)) == 999
    assert job_size(999, Cost(0.02, 100), on_a_cluster(100)) == 999
    assert job_size(1000, Cost(0.02, 100), on_this_machine(2)) == 500
    assert job_size(100_000, Cost(0.4, 100), on_this_machine(2)) == 2000
    assert job_size(100_000, Cost(0.4, 100), on_a_cluster(100)) == 1000


@given(st.integers(1, 10**6), st.floats(1e-5, 1e3), st.integers(1, 2000))
def test_starting_cluster_jobs_costs_about_a_tenth_at_most(samples, seconds, slots):
    size = job_size(samples, Cost(seconds, 100), on_a_cluster(slots))
    assert size == samples or size * seconds >= 10 * (10 + 2 * seconds)


def test_a_job_keeps_a_bounded_number_of_pair_counts():
    assert job_size(10**5, Cost(1e-4, 100, kept_bytes=2 * 10**6), on_this_machine(1)) == 100
