import json
from datetime import datetime

from .model import Booking, Room
from .schedule import Schedule


def dumps(schedule):
    rooms = [{"name": room.name, "capacity": room.capacity} for room in schedule.rooms()]
    bookings = [
        {
            "id": booking.id,
            "room": booking.room,
            "start": booking.start.isoformat(),
            "end": booking.end.isoformat(),
            "title": booking.title,
            "people": list(booking.people),
            "rule": booking.rule,
        }
        for booking in schedule.bookings()
    ]
    return json.dumps({"next_id": schedule.next_id, "rooms": rooms, "bookings": bookings}, indent=2)


def loads(text):
    data = json.loads(text)
    schedule = Schedule()
    schedule.next_id = data["next_id"]
    for room in data["rooms"]:
        schedule.add_room(Room(room["name"], room["capacity"]))
    for item in data["bookings"]:
        schedule.restore(
            Booking(
                id=item["id"],
                room=item["room"],
                start=datetime.fromisoformat(item["start"]),
                end=datetime.fromisoformat(item["end"]),
                title=item["title"],
                people=tuple(item["people"]),
                rule=item["rule"],
            )
        )
    return schedule
