import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count
from typing import Optional

from .errors import BookingError
from .intervals import Interval

MAX_OCCURRENCES = 366
DAYS = {"DAILY": 1, "WEEKLY": 7}
PARTS = {
    "FREQ": "DAILY|WEEKLY",
    "INTERVAL": "[1-9][0-9]{0,2}",
    "COUNT": "[1-9][0-9]*",
    "UNTIL": "[0-9]{8}",
}


@dataclass(frozen=True)
class Rule:
    freq: str
    interval: int
    count: Optional[int]
    until: Optional[date]


def _bad(message):
    return BookingError("bad-rule", message)


def parse_rule(text):
    parts = {}
    for part in text.split(";"):
        name, _, value = part.partition("=")
        if name in parts or name not in PARTS or not re.fullmatch(PARTS[name], value):
            raise _bad(f"cannot read {part!r}")
        parts[name] = value
    if "FREQ" not in parts or ("COUNT" in parts) == ("UNTIL" in parts):
        raise _bad("a rule needs FREQ, and one of COUNT and UNTIL")
    try:
        until = datetime.strptime(parts["UNTIL"], "%Y%m%d").date() if "UNTIL" in parts else None
    except ValueError:
        raise _bad("UNTIL is not a date") from None
    total = int(parts["COUNT"]) if "COUNT" in parts else None
    return Rule(parts["FREQ"], int(parts.get("INTERVAL", 1)), total, until)


def _starts(rule, first):
    for step in count(0, rule.interval):
        yield first + timedelta(days=step * DAYS[rule.freq])


def expand(rule, first):
    found = []
    for start in _starts(rule, first.start):
        if len(found) == rule.count or (rule.until and start.date() > rule.until):
            break
        if len(found) == MAX_OCCURRENCES:
            raise _bad(f"more than {MAX_OCCURRENCES} occurrences")
        found.append(Interval(start, start + first.length))
    if not found:
        raise _bad("the rule gives no occurrences")
    return found
