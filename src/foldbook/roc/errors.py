"""The error that ROC analysis raises, and the checks of its options."""


class RocError(ValueError):
    """A mistake in the data or the options. The message names the cause and the fix."""
