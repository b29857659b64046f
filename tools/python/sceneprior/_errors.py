"""What the library's errors become in Python."""


class Error(Exception):
    """Bad input or a failed operation. The message names the file, the cause and the remedy."""


class UsageError(Error, ValueError):
    """An option with a wrong name or value, or options that cannot be combined."""


class FrameError(Error):
    """A scan whose viewpoint or up axis is unknown or plainly wrong."""


class SkippedWarning(UserWarning):
    """A file could not be used, and the prior was made without it."""
