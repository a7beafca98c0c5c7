class BookingError(Exception):
    """A refusal. `code` is for programs, and the message for people."""

    def __init__(self, code, message):
        super().__init__(message)
        self.code = code
