from datetime import timedelta

from .intervals import gaps, merge


def _meetings(schedule, people, window):
    wanted = set(people)
    return [
        interval.clip(window)
        for booking, interval in schedule.occurrences(window)
        if wanted.intersection(booking.people)
    ]


def free_slots(schedule, people, window, minimum=timedelta(0)):
    busy = merge(_meetings(schedule, people, window))
    return [gap for gap in gaps(busy, window) if gap.length >= minimum]


def busy_time(schedule, person, window):
    busy = merge(_meetings(schedule, [person], window))
    return sum((interval.length for interval in busy), timedelta(0))
