from .availability import busy_time, free_slots
from .errors import BookingError
from .intervals import Interval
from .model import Booking, Room
from .schedule import Schedule
from .storage import dumps, loads

__all__ = [
    "Booking",
    "BookingError",
    "Interval",
    "Room",
    "Schedule",
    "busy_time",
    "dumps",
    "free_slots",
    "loads",
]
