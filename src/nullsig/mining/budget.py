"""The meter that enforces a budget."""

from time import monotonic

from nullsig.config.budget import Budget
from nullsig.errors import BudgetError


class Meter:
    """The time and memory that one mining has used. Passing a limit raises `BudgetError`."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._started = monotonic()
        self._bytes = 0

    def check_itemsets(self, found: int, what: str = "closed itemsets") -> None:
        if found > self.budget.max_itemsets:
            raise BudgetError(f"more than {self.budget.max_itemsets:,} {what} (max_itemsets)")

    def check_time(self) -> None:
        if monotonic() - self._started > self.budget.max_seconds:
            raise BudgetError(f"more than {self.budget.max_seconds:g} seconds (max_seconds)")

    def reserve(self, n_bytes: int) -> None:
        """Account for memory that is about to be allocated."""
        self._bytes += n_bytes
        if self._bytes > self.budget.max_memory_mb * 1e6:
            raise BudgetError(f"more than {self.budget.max_memory_mb:,} MB (max_memory_mb)")

    def release(self, n_bytes: int) -> None:
        self._bytes -= n_bytes
