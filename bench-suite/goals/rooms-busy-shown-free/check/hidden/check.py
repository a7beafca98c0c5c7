import sys
import unittest
from datetime import datetime, timedelta
from itertools import combinations, groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rooms import Interval, Room, Schedule, busy_time, free_slots


def at(hour, day=4):
    return datetime(2024, 3, day, hour)


def office(*meetings, rule=None):
    schedule = Schedule()
    for number, (start, end, person) in enumerate(meetings):
        schedule.add_room(Room(str(number), 4))
        schedule.book(str(number), at(start), at(end), "Meeting", [person], rule)
    return schedule


class Check(unittest.TestCase):
    def test_meeting_within_another(self):
        schedule = office((9, 16, "a"), (10, 11, "b"), (12, 13, "b"))
        self.assertEqual(
            free_slots(schedule, ["a", "b"], Interval(at(8), at(17)), timedelta(hours=1)),
            [Interval(at(8), at(9)), Interval(at(16), at(17))],
        )

    def test_occurrences_that_overlap_the_window(self):
        meetings = [(10, 11, "a"), (9, 16, "a"), (8, 10, "a"), (12, 13, "a")]
        schedule = office(*meetings, rule="FREQ=DAILY;COUNT=3")
        found = schedule.occurrences(Interval(at(10, 5), at(12, 5)))
        self.assertEqual(
            [(booking.id, interval) for booking, interval in found],
            [(2, Interval(at(9, 5), at(16, 5))), (1, Interval(at(10, 5), at(11, 5)))],
        )

    def test_every_arrangement(self):
        spans = list(combinations(range(9, 14), 2))
        for meetings in combinations(spans, 3):
            schedule = office(*[(*span, "a") for span in meetings], (8, 15, "b"))
            taken = {hour for span in meetings for hour in range(*span)}
            for first, last in [(8, 15), (10, 12), (11, 15), (8, 11)]:
                window = Interval(at(first), at(last))
                hours = range(first, last)
                runs = [list(run) for busy, run in groupby(hours, taken.__contains__) if not busy]
                free = [Interval(at(run[0]), at(run[-1] + 1)) for run in runs]
                self.assertEqual(free_slots(schedule, ["a"], window), free)
                load = timedelta(hours=len(taken.intersection(hours)))
                self.assertEqual(busy_time(schedule, "a", window), load)


unittest.main()
