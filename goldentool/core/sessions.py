"""The id of one run of a conversation."""

import os

# It is new for every run, so that no store has its history. The fixed start lets a replay pass over it.
_START = "601de700-"
SESSION_PATTERN = rf"{_START}[0-9a-f]{{4}}-4[0-9a-f]{{3}}-8[0-9a-f]{{3}}-[0-9a-f]{{12}}"


def new_session_id() -> str:
    """A UUID, since some stores take nothing else. A letter in each group keeps it from reading as a card."""
    digits = os.urandom(9).hex()
    return f"{_START}a{digits[:3]}-4a{digits[3:5]}-8a{digits[5:7]}-a{digits[7:]}"
