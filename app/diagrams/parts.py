"""What the formats of drawings have in common."""

import zlib

MOST_UNPACKED = 20 * 2**20
UNNAMED = "(unnamed)"


def one_line(text: str) -> str:
    return " ".join(text.split())


def arrow(start: str, end: str, label: str = "", *, forward: bool = True, backward: bool = False) -> str:
    """A connection between two labels, with its heads."""
    if backward and not forward:
        return arrow(end, start, label)
    sign = "<->" if backward else "->" if forward else "--"
    joined = f"{start or UNNAMED} {sign} {end or UNNAMED}"
    return f"{joined}: {label}" if label else joined


def inside(label: str, container: str) -> str:
    return f"{label} (in {container})" if container else label


def inflate(data: bytes, *, header: bool) -> bytes:
    """Unpacks deflated bytes, up to a limit: a small file can unpack to gigabytes."""
    return zlib.decompressobj(zlib.MAX_WBITS if header else -zlib.MAX_WBITS).decompress(data, MOST_UNPACKED)
