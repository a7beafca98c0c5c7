import sys
import unittest
from datetime import date, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rooms import BookingError, Interval, Room, Schedule, busy_time, dumps, loads

ALWAYS = Interval(datetime(2020, 1, 1), datetime(2040, 1, 1))
HOUR = timedelta(hours=1)
OLD_FILE = """{"next_id": 2, "rooms": [{"name": "Atlas", "capacity": 4}], "bookings": [
  {"id": 1, "room": "Atlas", "start": "2024-03-04T09:00:00", "end": "2024-03-04T10:00:00",
   "title": "Planning", "people": [], "rule": "FREQ=DAILY;COUNT=2"}]}"""


def book(schedule, day, rule=None):
    start = datetime.fromisoformat(f"{day}T09:30")
    return schedule.book("Atlas", start, start + HOUR, "Meeting", ["a"], rule)


def office(day, rule):
    schedule = Schedule()
    schedule.add_room(Room("Atlas", 4))
    book(schedule, day, rule)
    return schedule


def days(schedule):
    return " ".join(str(interval.start.date()) for _, interval in schedule.occurrences(ALWAYS))


class Check(unittest.TestCase):
    def refused(self, code, action, *arguments):
        with self.assertRaises(BookingError, msg=arguments) as caught:
            action(*arguments)
        self.assertEqual(caught.exception.code, code, arguments)

    def test_rules(self):
        for rule, expected in [
            ("FREQ=MONTHLY;COUNT=3", "2024-12-31 2025-01-31 2025-03-31"),
            ("FREQ=MONTHLY;INTERVAL=12;COUNT=2", "2024-02-29 2028-02-29"),
            ("FREQ=MONTHLY;INTERVAL=2;UNTIL=20250131", "2024-07-31 2025-01-31"),
            ("FREQ=MONTHLY;BYDAY=2TU;UNTIL=20250113", "2024-11-12 2024-12-10"),
            ("BYDAY=-1FR;FREQ=MONTHLY;COUNT=3", "2024-03-29 2024-04-26 2024-05-31"),
            ("FREQ=MONTHLY;BYDAY=5FR;COUNT=3", "2024-03-29 2024-05-31 2024-08-30"),
            ("FREQ=MONTHLY;BYDAY=-5FR;COUNT=2", "2024-03-01 2024-05-03"),
            ("FREQ=MONTHLY;BYDAY=1MO;INTERVAL=3;COUNT=2", "2024-10-07 2025-01-06"),
            ("FREQ=WEEKLY;BYDAY=TH,MO;COUNT=3", "2024-03-04 2024-03-07 2024-03-11"),
            ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TH,MO;COUNT=3", "2024-03-07 2024-03-18 2024-03-21"),
            ("FREQ=WEEKLY;BYDAY=FR,MO;UNTIL=20241230", "2024-12-27 2024-12-30"),
        ]:
            schedule = office(expected[:10], rule)
            self.assertEqual(days(schedule), expected, rule)
            for _, interval in schedule.occurrences(ALWAYS):
                self.assertEqual((interval.start.strftime("%H:%M"), interval.length), ("09:30", HOUR))

    def test_bad_rules(self):
        for freq, values in [
            ("DAILY", ["MO"]),
            ("WEEKLY", ["", "1MO", "MO,MO", "MO,", "MO,XX", "TU"]),
            ("MONTHLY", ["MO", "0MO", "6MO", "1MO,2MO", "2MO", "-1MO", "1TU"]),
        ]:
            for value in values:
                self.refused("bad-rule", office, "2024-03-04", f"FREQ={freq};COUNT=2;BYDAY={value}")
        self.refused("bad-rule", office, "2024-03-04", "FREQ=WEEKLY;BYDAY=MO,TU;COUNT=367")
        self.refused("bad-rule", office, "2024-03-04", "FREQ=MONTHLY;UNTIL=20240303")
        self.refused("closed", office, "2024-03-04", "FREQ=WEEKLY;BYDAY=MO,SA;COUNT=2")

    def test_skip(self):
        schedule = office("2024-03-04", "FREQ=WEEKLY;BYDAY=MO,TH;COUNT=4")
        self.refused("conflict", book, schedule, "2024-03-07")
        schedule.skip(1, date(2024, 3, 7))
        schedule.skip(1, date(2024, 3, 4))
        for each in [loads(dumps(schedule)), schedule]:
            self.assertEqual(days(each), "2024-03-11 2024-03-14")
            self.assertEqual(busy_time(each, "a", ALWAYS), 2 * HOUR)
            self.refused("no-occurrence", each.skip, 1, date(2024, 3, 7))
            self.refused("no-occurrence", each.skip, 1, date(2024, 3, 18))
            self.refused("unknown-booking", each.skip, 9, date(2024, 3, 11))
            self.assertEqual(book(each, "2024-03-07").id, 2)
            each.skip(1, date(2024, 3, 11))
            each.skip(1, date(2024, 3, 14))
            self.assertEqual([booking.id for booking in each.bookings()], [2])
            each.skip(2, date(2024, 3, 7))
            self.assertEqual(each.bookings(), [])

    def test_old_file(self):
        schedule = loads(OLD_FILE)
        schedule.skip(1, date(2024, 3, 5))
        self.assertEqual(days(schedule), "2024-03-04")


unittest.main()
