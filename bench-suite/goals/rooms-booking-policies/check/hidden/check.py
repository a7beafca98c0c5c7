import json
import sys
import unittest
from datetime import datetime, time, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rooms import BookingError, Room, Schedule, dumps, loads
from rooms.policies import DEFAULT_POLICIES, max_length, opening_hours, within_capacity

NOOK = Room("Nook", 2)
CROWD = ["a", "b", "c"]


def at(day, hour):
    return datetime(2024, 3, day, hour)


def office(**options):
    schedule = Schedule(**options)
    schedule.add_room(NOOK)
    return schedule


def attempt(schedule, start, end, people=(), rule=None, room="Nook"):
    """The new booking's id, or the refusal's code and message."""
    try:
        return schedule.book(room, start, end, "Call", people, rule).id
    except BookingError as error:
        return error.code, str(error)


class Check(unittest.TestCase):
    def test_defaults_are_unchanged(self):
        self.assertIsInstance(DEFAULT_POLICIES, tuple)
        closed = "outside opening hours on 2024-03-"
        for schedule in [office(), office(policies=DEFAULT_POLICIES), loads(dumps(office()))]:
            for arguments, expected in [
                ((at(4, 7), at(4, 15), ["a", "b", "a"]), 1),
                ((at(4, 6), at(4, 21), CROWD), ("over-capacity", "Nook holds 2")),
                ((at(4, 6), at(4, 21)), ("too-long", "the meeting is too long")),
                ((at(4, 6), at(4, 8)), ("closed", closed + "04")),
                ((at(5, 19), at(6, 1)), ("closed", closed + "05")),
                ((at(4, 9), at(4, 10), (), "FREQ=DAILY;COUNT=7"), ("closed", closed + "09")),
                ((at(4, 9), at(4, 10)), ("conflict", "Nook is taken by Call")),
                ((at(4, 15), at(4, 20)), 2),
            ]:
                self.assertEqual(attempt(schedule, *arguments), expected)
            self.assertEqual(set(json.loads(dumps(schedule))), {"next_id", "rooms", "bookings"})

    def test_no_policies(self):
        for schedule in [office(policies=[]), loads(dumps(office()), policies=())]:
            self.assertEqual(attempt(schedule, at(9, 1), at(10, 23), CROWD), 1)
            self.assertEqual(attempt(schedule, at(10, 1), at(10, 2))[0], "conflict")
            rule = "FREQ=DAILY;COUNT=2"
            self.assertEqual(attempt(schedule, at(12, 1), at(13, 2), rule=rule)[0], "conflict")
            self.assertEqual(attempt(schedule, at(12, 1), at(13, 1), rule=rule), 2)
            self.assertEqual(len(loads(dumps(schedule)).bookings()), 2)

    def test_other_office(self):
        policies = [
            opening_hours(time(10), time(22), weekdays=(5, 6)),
            max_length(timedelta(hours=2)),
            within_capacity,
        ]
        schedules = [office(policies=policies), office(policies=iter(policies))]
        schedules.append(loads(dumps(office()), policies=iter(policies)))
        policies.clear()
        for schedule in schedules:
            self.assertEqual(attempt(schedule, at(9, 20), at(9, 22)), 1)
            self.assertEqual(attempt(schedule, at(4, 10), at(4, 15), CROWD)[0], "closed")
            self.assertEqual(attempt(schedule, at(9, 9), at(9, 10))[0], "closed")
            self.assertEqual(attempt(schedule, at(9, 10), at(9, 13), CROWD)[0], "too-long")
            self.assertEqual(attempt(schedule, at(9, 10), at(9, 11), CROWD)[0], "over-capacity")

    def test_own_policy(self):
        seen = []

        def not_alone(booking, room):
            seen.append((booking.start, room))
            if len(booking.people) == 1:
                raise BookingError("alone", "use a desk")

        schedule = office(policies=[not_alone])
        self.assertEqual(attempt(schedule, at(4, 9), at(4, 10), room="Attic")[0], "unknown-room")
        self.assertEqual(attempt(schedule, at(4, 9), at(4, 9))[0], "bad-time")
        for rule in ["FREQ=DAILY", "FREQ=DAILY;COUNT=367"]:
            self.assertEqual(attempt(schedule, at(4, 9), at(4, 10), rule=rule)[0], "bad-rule")
        self.assertEqual(seen, [])
        self.assertEqual(attempt(schedule, at(4, 9), at(4, 10)), 1)
        self.assertEqual(attempt(schedule, at(4, 9), at(4, 10), ["a"]), ("alone", "use a desk"))
        self.assertEqual(seen, [(at(4, 9), NOOK)] * 2)
        self.assertEqual(attempt(schedule, at(5, 9), at(5, 10)), 2)
        self.assertEqual(len(loads(dumps(schedule), policies=[not_alone]).bookings()), 2)
        self.assertEqual(len(seen), 3)


unittest.main()
