from datetime import time, timedelta

from .errors import BookingError
from .model import Booking


class Schedule:
    def __init__(self):
        self._rooms = {}
        self._bookings = {}
        self.next_id = 1

    def add_room(self, room):
        self._rooms[room.name] = room

    def rooms(self):
        return list(self._rooms.values())

    def bookings(self):
        return sorted(self._bookings.values(), key=lambda booking: booking.id)

    def book(self, room, start, end, title, people=(), rule=None):
        if room not in self._rooms:
            raise BookingError("unknown-room", f"there is no room {room}")
        if end <= start:
            raise BookingError("bad-time", "the end must be after the start")
        booking = Booking(self.next_id, room, start, end, title, tuple(people), rule)
        intervals = booking.intervals()
        capacity = self._rooms[room].capacity
        if len(set(booking.people)) > capacity:
            raise BookingError("over-capacity", f"{room} holds {capacity}")
        if end - start > timedelta(hours=8):
            raise BookingError("too-long", "the meeting is too long")
        for interval in intervals:
            day = interval.start.date()
            within = time(7) <= interval.start.time() and interval.end.time() <= time(20)
            if day.weekday() > 4 or interval.end.date() != day or not within:
                raise BookingError("closed", f"outside opening hours on {day}")
        for other in self.bookings():
            if other.room != room:
                continue
            if any(taken.overlaps(mine) for taken in other.intervals() for mine in intervals):
                raise BookingError("conflict", f"{room} is taken by {other.title}")
        self.restore(booking)
        return booking

    def restore(self, booking):
        """Add a booking that was accepted earlier."""
        self._bookings[booking.id] = booking
        self.next_id = max(self.next_id, booking.id + 1)

    def cancel(self, booking_id):
        if self._bookings.pop(booking_id, None) is None:
            raise BookingError("unknown-booking", f"there is no booking {booking_id}")

    def occurrences(self, window):
        found = [
            (booking, interval)
            for booking in self.bookings()
            for interval in booking.intervals()
            if window.contains(interval.start)
        ]
        return sorted(found, key=lambda pair: (pair[1].start, pair[0].id))
