import unittest

from rooms import BookingError, dumps, loads

from .support import MARCH, at, office


class ScheduleTest(unittest.TestCase):
    def test_repeats_a_booking(self):
        schedule = office()
        rule = "FREQ=WEEKLY;INTERVAL=2;UNTIL=20240318"
        schedule.book("Atlas", at(4, 9), at(4, 10), "Planning", rule=rule)
        starts = [interval.start for _, interval in schedule.occurrences(MARCH)]
        self.assertEqual(starts, [at(4, 9), at(18, 9)])

    def test_refuses_with_a_code(self):
        schedule = office()
        schedule.book("Atlas", at(4, 9), at(4, 10), "Planning", rule="FREQ=DAILY;COUNT=2")
        for code, room, start, end, options in [
            ("unknown-room", "Attic", at(6, 9), at(6, 10), {}),
            ("bad-time", "Nook", at(6, 9), at(6, 9), {}),
            ("bad-rule", "Nook", at(6, 9), at(6, 10), {"rule": "FREQ=DAILY"}),
            ("over-capacity", "Nook", at(6, 9), at(6, 10), {"people": ["a", "b", "c"]}),
            ("too-long", "Nook", at(6, 8), at(6, 17), {}),
            ("closed", "Nook", at(9, 9), at(9, 10), {}),
            ("conflict", "Atlas", at(5, 9, 30), at(5, 11), {}),
        ]:
            with self.subTest(code), self.assertRaises(BookingError) as caught:
                schedule.book(room, start, end, "Review", **options)
            self.assertEqual(caught.exception.code, code)

    def test_survives_storage(self):
        schedule = office()
        schedule.book("Atlas", at(4, 9), at(4, 10), "Planning", ["a"], "FREQ=DAILY;COUNT=2")
        schedule.cancel(schedule.book("Atlas", at(4, 10), at(4, 11), "Review").id)
        copy = loads(dumps(schedule))
        self.assertEqual(copy.bookings(), schedule.bookings())
        self.assertEqual(copy.book("Nook", at(4, 9), at(4, 10), "Call").id, 3)
