from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nullsig._snakemake.manifest import Task, count_jobs, deal, on_a_cluster, on_this_machine
from nullsig._snakemake.store import gaps_between
from nullsig.analysis.threads import split

ranges = st.builds(lambda a, n: range(a, a + n), st.integers(0, 60), st.integers(1, 30))
datasets = st.lists(st.tuples(st.integers(1, 3000), st.floats(1e-5, 2)), min_size=1, max_size=8)


def cover(finished, samples, size):
    kept, gaps = gaps_between(finished, samples)
    return sorted([*kept, *chain(*(split(gap, size) for gap in gaps))], key=lambda c: c.start)


def tasks_for(sizes):
    return [Task(str(at), "sample", 0, n, n * cost, 0) for at, (n, cost) in enumerate(sizes)]


@given(st.lists(ranges), st.integers(1, 80), st.integers(1, 20), st.integers(1, 20))
def test_each_sample_is_in_one_range_and_a_finished_split_stands(finished, samples, size, other):
    chunks = cover(finished, samples, size)
    assert list(chain(*chunks))[:samples] == list(range(samples))
    assert chunks[-1].start < samples
    assert cover([*finished, *chunks], samples, other) == chunks


@given(datasets, st.integers(1, 16))
def test_jobs_hold_each_sample_once_and_are_equally_long(sizes, cores):
    tasks = tasks_for(sizes)
    jobs = deal(tasks, on_this_machine(cores))
    for task in tasks:
        own = [range(t.start, t.stop) for job in jobs for t in job if t.name == task.name]
        assert list(chain(*own)) == list(range(task.stop))
    total, dearest = sum(task.seconds for task in tasks), max(cost for _, cost in sizes)
    even = total / count_jobs(total, on_this_machine(cores))
    assert max(sum(task.seconds for task in job) for job in jobs) <= even + 2 * dearest


@pytest.mark.parametrize(
    ("sizes", "capacity", "n_jobs"),
    [
        ([(999, 1e-4)], on_this_machine(64), 1),
        ([(999, 5e-4)] * 50, on_this_machine(2), 2),
        ([(999, 5e-4)] * 50, on_a_cluster(100), 1),
        ([(100_000, 0.4)], on_this_machine(2), 50),
        ([(100_000, 0.4)], on_a_cluster(100), 100),
    ],
)
def test_cheap_datasets_share_a_job_and_dear_ones_fill_every_slot(sizes, capacity, n_jobs):
    assert len(deal(tasks_for(sizes), capacity)) == n_jobs


@given(st.floats(1e-5, 1e7), st.integers(1, 2000))
def test_starting_cluster_jobs_costs_about_a_tenth_at_most(seconds, slots):
    jobs = count_jobs(seconds, on_a_cluster(slots))
    assert jobs == 1 or seconds / jobs >= 100
