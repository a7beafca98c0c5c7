import unittest
from datetime import timedelta

from rooms import Interval, busy_time, free_slots

from .support import at, office


class AvailabilityTest(unittest.TestCase):
    def setUp(self):
        self.schedule = office()
        self.schedule.book("Atlas", at(4, 9), at(4, 11), "Planning", ["a", "b"])
        self.schedule.book("Nook", at(4, 10), at(4, 12), "Call", ["a"])
        self.day = Interval(at(4, 8), at(4, 17))

    def test_finds_free_slots(self):
        self.assertEqual(
            free_slots(self.schedule, ["a", "b"], self.day),
            [Interval(at(4, 8), at(4, 9)), Interval(at(4, 12), at(4, 17))],
        )

    def test_leaves_out_short_slots(self):
        slots = free_slots(self.schedule, ["b"], self.day, timedelta(hours=2))
        self.assertEqual(slots, [Interval(at(4, 11), at(4, 17))])

    def test_counts_overlapping_meetings_once(self):
        self.assertEqual(busy_time(self.schedule, "a", self.day), timedelta(hours=3))
