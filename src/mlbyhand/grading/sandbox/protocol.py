"""What the judge and a child say to each other.

The child says that it is ready, with "", or why it could not lock itself. The judge sends a Script.
The child announces each statement as [its number, its cell], so that the judge knows which to leave
out if the child dies, and then sends a dict: the cells' errors, and whether it repaired anything.
After that it answers each of marking's requests with a list of Outcomes.
"""

from dataclasses import dataclass, field

from mlbyhand.marking.records import Key

OUT_OF_MEMORY = "out of memory"  # sent in place of the next announcement


@dataclass(frozen=True)
class Script:
    cells: list[str]
    dormant: list[str] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    repair: bool = True


@dataclass(frozen=True)
class Search:
    """A request for the line at fault. The key is public, and the marks are settled by then."""

    key: Key
    seconds: float = 5.0
