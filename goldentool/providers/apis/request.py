"""The parts of a request that goldentool itself makes."""

import base64

from msgspec import Struct

from goldentool.core.errors import NoVerdict

PDF = "application/pdf"


class Attachment(Struct, frozen=True):
    name: str
    media_type: str
    data: bytes

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/") and self.media_type != "image/svg+xml"

    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    def text(self) -> str:
        """For a file that the API has no block for."""
        try:
            return f"{self.name}:\n{self.data.decode('utf-8-sig')}"
        except UnicodeDecodeError:
            raise NoVerdict(
                f"{self.name} cannot be attached: it is not an image, a PDF or UTF-8 text"
            ) from None


class Turn(Struct, frozen=True):
    role: str
    text: str
    attachments: tuple[Attachment, ...] = ()


def merged(body: object, settings: object) -> object:
    """Objects are merged, so that one setting inside an object does not remove the schema beside it."""
    if isinstance(body, dict) and isinstance(settings, dict):
        return body | {key: merged(body.get(key), value) for key, value in settings.items()}
    return settings
