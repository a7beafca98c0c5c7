from dataclasses import dataclass
from datetime import datetime
from typing import Optional, Tuple

from .intervals import Interval
from .recurrence import expand, parse_rule


@dataclass(frozen=True)
class Room:
    name: str
    capacity: int


@dataclass(frozen=True)
class Booking:
    id: int
    room: str
    start: datetime
    end: datetime
    title: str
    people: Tuple[str, ...] = ()
    rule: Optional[str] = None

    def intervals(self):
        """Every occurrence, in order."""
        first = Interval(self.start, self.end)
        if self.rule is None:
            return [first]
        return expand(parse_rule(self.rule), first)
