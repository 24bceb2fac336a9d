"""A picture that a model is shown beside the text."""

import base64
import hashlib
from dataclasses import dataclass, field

MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp")  # Those that every vendor reads.
MOST_TOKENS = 4_784  # Vendors scale a larger picture down to about this.


@dataclass(frozen=True)
class Image:
    """The bytes of a picture. No privacy filter can read them, so the caller decides what may be sent."""

    media_type: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if self.media_type not in MEDIA_TYPES:
            raise ValueError(f"an image must be one of {', '.join(MEDIA_TYPES)}")

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"
