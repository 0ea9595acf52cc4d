"""The version of what a run stores."""

from foldbook.core.errors import UserError

FORMAT_VERSION = 3


def require_readable(version: object, *, what: str) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise UserError(
            f"{what} has format {version}, and this foldbook reads up to {FORMAT_VERSION}. Upgrade foldbook."
        )
