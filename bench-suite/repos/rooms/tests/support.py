from datetime import datetime

from rooms import Interval, Room, Schedule


def at(day, hour, minute=0):
    """A time in March 2024, whose 4th is a Monday."""
    return datetime(2024, 3, day, hour, minute)


MARCH = Interval(at(1, 0), at(31, 23))


def office():
    schedule = Schedule()
    schedule.add_room(Room("Atlas", 6))
    schedule.add_room(Room("Nook", 2))
    return schedule
