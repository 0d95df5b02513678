"""How a brief can end. There is no status that means "true"."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    FACTS_ONLY = "FACTS_ONLY"  # No model was asked.
    NEEDS_FACTUAL_REVIEW = "NEEDS_FACTUAL_REVIEW"  # A draft, with flags or without.
    NO_DRAFT = "NO_DRAFT"  # The call failed, or its reply was refused.
    STALE_SNAPSHOT = "STALE_SNAPSHOT"  # The records changed while the model wrote.


@dataclass(frozen=True)
class Brief:
    status: Status
    draft: str | None = None
    flags: tuple[str, ...] = ()  # If a draft was refused, the one reason why.
