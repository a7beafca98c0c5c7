from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, order=True)
class Interval:
    start: datetime
    end: datetime

    @property
    def length(self):
        return self.end - self.start

    def contains(self, moment):
        return self.start <= moment < self.end

    def overlaps(self, other):
        return self.start < other.end and other.start < self.end

    def clip(self, window):
        return Interval(max(self.start, window.start), min(self.end, window.end))


def merge(intervals):
    """Join the intervals that overlap or touch, and return them in order."""
    merged = []
    for interval in sorted(intervals):
        if merged and interval.start <= merged[-1].end:
            merged[-1] = Interval(merged[-1].start, interval.end)
        else:
            merged.append(interval)
    return merged


def gaps(intervals, window):
    """The parts of the window around merged intervals that lie within it."""
    found = []
    cursor = window.start
    for interval in intervals:
        if cursor < interval.start:
            found.append(Interval(cursor, interval.start))
        cursor = interval.end
    if cursor < window.end:
        found.append(Interval(cursor, window.end))
    return found
