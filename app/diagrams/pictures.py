"""Makes a picture fit for every provider."""

from io import BytesIO

from app.diagrams.kinds import UnreadableDiagram

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
MOST_PIXELS = 40_000_000  # each takes four bytes once it is unpacked
LONGEST_SIDE = 2_000
MOST_BYTES = 1_500_000


def fitted(data: bytes) -> tuple[str, bytes]:
    """The media type and bytes of the picture, drawn again on white, scaled down, and without its metadata.

    A provider refuses a whole request for one damaged picture, and metadata may hold what the picture does not show.
    """
    from PIL import Image, ImageOps  # slow to import, and most repositories send no pictures

    try:
        with Image.open(BytesIO(data), formats=FORMATS) as original:
            if original.width * original.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(original).convert("RGBA")
    except Image.DecompressionBombError:
        raise UnreadableDiagram(f"it has over {MOST_PIXELS // 10**6} million pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise UnreadableDiagram("it is damaged") from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    for kind in ("png", "jpeg"):
        saved = BytesIO()
        page.save(saved, kind)
        if saved.tell() <= MOST_BYTES:
            return f"image/{kind}", saved.getvalue()
    raise UnreadableDiagram("it is too large")
