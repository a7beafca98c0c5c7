import sys
import unittest
from datetime import datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rooms import BookingError, Room, Schedule, to_ical

STAMP = datetime(2024, 3, 1, 12, 0, 5)
HEAD = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//rooms//EN"]


def at(hour):
    return datetime(2024, 3, 4, hour)


def export(title="Planning", room="Atlas", **options):
    schedule = Schedule()
    schedule.add_room(Room(room, 9))
    schedule.book(room, at(9), at(10), title, **options)
    return to_ical(schedule, room, STAMP)


def unfolded(text):
    return text.replace("\r\n ", "").split("\r\n")


class Check(unittest.TestCase):
    def test_whole_calendar(self):
        schedule = Schedule()
        for name in ["Atlas", "Nook", "Spare"]:
            schedule.add_room(Room(name, 4))
        rule = "COUNT=4;INTERVAL=2;FREQ=WEEKLY"
        schedule.book("Atlas", at(14), at(15), "Planning", ["sales", "design"], rule)
        schedule.book("Nook", at(9), at(10), "Elsewhere")
        schedule.book("Atlas", at(9), at(10), "Call")
        lines = HEAD + [
            "BEGIN:VEVENT",
            "UID:1@rooms",
            "DTSTAMP:20240301T120005Z",
            "DTSTART:20240304T140000",
            "DTEND:20240304T150000",
            "RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=4",
            "SUMMARY:Planning",
            "LOCATION:Atlas",
            "DESCRIPTION:sales\\ndesign",
            "END:VEVENT",
            "BEGIN:VEVENT",
            "UID:3@rooms",
            "DTSTAMP:20240301T120005Z",
            "DTSTART:20240304T090000",
            "DTEND:20240304T100000",
            "SUMMARY:Call",
            "LOCATION:Atlas",
            "END:VEVENT",
        ]
        end = ["END:VCALENDAR", ""]
        self.assertEqual(to_ical(schedule, "Atlas", STAMP), "\r\n".join(lines + end))
        self.assertEqual(to_ical(schedule, "Spare", STAMP), "\r\n".join(HEAD + end))
        with self.assertRaises(BookingError) as caught:
            to_ical(schedule, "Attic", STAMP)
        self.assertEqual(caught.exception.code, "unknown-room")

    def test_until(self):
        text = export(rule="UNTIL=20240306;INTERVAL=1;FREQ=DAILY")
        self.assertIn("RRULE:FREQ=DAILY;UNTIL=20240306T235959", unfolded(text))

    def test_escapes(self):
        lines = unfolded(export('a\\n;b,c:"d"\r\ne\rf\ng\u2028h\n', "1,2", people=["x;y", "z\\"]))
        self.assertIn('SUMMARY:a\\\\n\\;b\\,c:"d"\\ne\\nf\\ng\u2028h\\n', lines)
        self.assertIn("LOCATION:1\\,2", lines)
        self.assertIn("DESCRIPTION:x\\;y\\nz\\\\", lines)

    def test_folding(self):
        titles = ["x" * size for size in [67, 68, 141, 142, 300]]
        titles += ["x" * pad + letter * 90 for pad in range(4) for letter in "é会😀, "]
        for title in titles:
            text = export(title, title, people=[title])
            for name in ["SUMMARY", "LOCATION", "DESCRIPTION"]:
                self.assertIn(name + ":" + title.replace(",", "\\,"), unfolded(text))
            lines = text.split("\r\n")
            for line, following in zip(lines, lines[1:]):
                self.assertLessEqual(len(line.encode()), 75)
                if following.startswith(" "):
                    self.assertGreater(len((line + following[1:2]).encode()), 75)


unittest.main()
