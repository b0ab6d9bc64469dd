"""How far a share that was counted may lie from the true one."""

CONFIDENCE = 0.95


def clopper_pearson(hits: int, trials: int, outside: float = 1 - CONFIDENCE) -> tuple[float, float]:
    from scipy.special import betaincinv

    misses = trials - hits
    low = betaincinv(hits, misses + 1, outside / 2) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - outside / 2) if misses else 1
    return float(low), float(high)
