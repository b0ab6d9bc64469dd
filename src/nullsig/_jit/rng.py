"""Random numbers inside kernels: SFC64, bit for bit as NumPy has it, on a four-word state."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.intrinsics import high_word_of_product

Stream = NDArray[np.uint64]
Count = int | np.integer
State = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


def named_stream(seed: int, purpose: str, index: int = 0) -> Stream:
    """A stream that depends on these three values and on nothing else."""
    digest = hashlib.blake2b(f"{seed}/{purpose}/{index}".encode(), digest_size=32).digest()
    return np.frombuffer(digest, "<u8").astype(np.uint64)


def stream_from(rng: np.random.Generator | int | None) -> Stream:
    return np.random.default_rng(rng).integers(2**64, size=4, dtype=np.uint64)


@inline
def next_word(stream: Stream) -> np.uint64:
    word, state = _step((stream[0], stream[1], stream[2], stream[3]))
    stream[0], stream[1], stream[2], stream[3] = state
    return word


@inline
def next_unit(stream: Stream) -> float:
    """Uniform on (0, 1], so that its logarithm is finite."""
    return float(np.int64(next_word(stream) >> np.uint64(11)) + 1) * 2.0**-53


@inline
def shuffle_front(stream: Stream, items: NDArray, length: Count, front: Count) -> None:
    """Move a uniform ordered choice of `front` among the first `length` items to the start."""
    # A local state stays in registers, where the stores to `items` cannot disturb it.
    state = stream[0], stream[1], stream[2], stream[3]
    for place in range(np.uint64(front)):
        word, state = _step(state)
        # Each choice has its share of the words to within one in 2**64.
        other = place + high_word_of_product(word, np.uint64(length) - place)
        items[place], items[other] = items[other], items[place]
    stream[0], stream[1], stream[2], stream[3] = state


@inline
def _step(state: State) -> tuple[np.uint64, State]:
    a, b, c, counter = state
    word = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    one = np.uint64(1)
    return word, (b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), rotated + word, counter + one)


@inline
def state_of(stream: Stream) -> State:
    """For loops that draw from a local state. They end with `keep_state`."""
    return stream[0], stream[1], stream[2], stream[3]


@inline
def keep_state(stream: Stream, state: State) -> None:
    stream[0], stream[1], stream[2], stream[3] = state


@inline
def draw_word(state: State) -> tuple[np.uint64, State]:
    return _step(state)


@inline
def draw_below(state: State, bound: Count) -> tuple[np.int64, State]:
    """Exactly uniform on 0, ..., `bound` - 1, by Lemire's rejection of the surplus words."""
    size = np.uint64(bound)
    while True:
        word, state = _step(state)
        low = word * size
        if low >= size or low >= (np.uint64(0) - size) % size:
            return np.int64(high_word_of_product(word, size)), state


@inline
def next_below(stream: Stream, bound: Count) -> int:
    number, state = draw_below(state_of(stream), bound)
    keep_state(stream, state)
    return int(number)


@inline
def next_coin(stream: Stream) -> bool:
    return bool(np.int64(next_word(stream)) < 0)
