"""The errors that users can fix. Commands print these without a traceback."""

import errno
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_ACCESS = (errno.EACCES, errno.EPERM, errno.EROFS)


class NullsigError(Exception):
    """A problem whose message names the place and the fix."""


class InputError(NullsigError, ValueError):
    """Data or margins that cannot be used as given."""


class ConfigError(NullsigError, ValueError):
    """A key, flag or argument that is unknown or has a bad value."""


class BudgetError(NullsigError):
    """Work that would pass its memory or time budget."""


class FitError(NullsigError):
    """A model that does not reproduce its margins."""


class StatisticError(NullsigError):
    """A statistic that fails, or gives something other than finite numbers."""


def explain_error(error: Exception, out: Path | str) -> str:
    """The message of an error that was met while writing results to `out`."""
    if not isinstance(error, OSError) or error.errno not in (*NO_ROOM, *NO_ACCESS):
        return str(error)
    file = Path(out, str(error.filename or ""))
    if not (file.is_relative_to(out) or Path(out).is_relative_to(file)):
        return str(error)  # an input, then
    hint = "Free some space" if error.errno in NO_ROOM else "Check its permissions"
    return (
        f"Cannot write to {error.filename or out}: {error.strerror}. {hint}, or choose another "
        "results folder (--out DIR)."
    )
