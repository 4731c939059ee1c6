"""An image of Racket's 2htdp/image.

As with `equal?`, two are the same if they have one size and pinhole, and either the same shapes or
the same pixels. Digests stand for those. The preview is only for showing, and decides nothing.
"""

import base64
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple

from grader.model.exhibits import Exhibit, ExhibitLabel, Picture
from grader.model.kinds.base import Comparer, Kind
from grader.model.values import Special, Value

_MAX_PREVIEW_SIDE = 600
_MAX_PREVIEW_CHARACTERS = 200_000
_RUN = struct.Struct(">H4s")
_CLEAR = bytes(4)
_MARK = bytes((255, 220, 0, 120))

_Rows = list[list[bytes]]
"""Of pixels, each its alpha and then its red, green and blue multiplied by that."""


class _Parts(NamedTuple):
    """The preview has every `step`th pixel each way, of a drawing one larger than the image."""

    width: int
    height: int
    pinhole: str
    shape_digest: str
    pixel_digest: str
    step: int
    runs_base64: str

    @property
    def size(self) -> str:
        return f"{self.width} by {self.height}"


def _parts_of(value: Special) -> _Parts:
    return _Parts._make(value.items)


class Image(Kind):
    def is_well_formed(self, value: Special) -> bool:
        match value.items:
            case (int(width), int(height), str(pinhole), str(), str(), int(step), str(runs)):
                fits = min(width, height) >= 0 and max(width, height) < step * _MAX_PREVIEW_SIDE
                is_small = len(runs) <= _MAX_PREVIEW_CHARACTERS and len(pinhole) < 200
                return fits and is_small and step < 2**32
        return False

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"#<image {_parts_of(value).size}>"

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        right, given = _parts_of(expected), _parts_of(actual)
        if (right.size, right.pinhole) != (given.size, given.pinhole):
            return False
        has_same_shapes = bool(right.shape_digest) and right.shape_digest == given.shape_digest
        return has_same_shapes or right.pixel_digest == given.pixel_digest

    def remark(self, expected: Special, actual: Special, comparer: Comparer) -> str:
        right, given = _parts_of(expected), _parts_of(actual)
        if right.size != given.size:
            return f"The image is {given.size} pixels, and should be {right.size}."
        if right.pinhole != given.pinhole:
            wanted = f"its pinhole at {right.pinhole}" if right.pinhole else "no pinhole"
            return f"The image should have {wanted}."
        return f"The images have the same size, and differ {_where(right, given)}."

    def exhibits(
        self,
        expected: Special,
        actual: Special,
        comparer: Comparer,
        write: Callable[[Value], str],
    ) -> tuple[Exhibit, ...]:
        right, given = _parts_of(expected), _parts_of(actual)
        pictures = [
            _picture("expected", f"an image of {right.size} pixels", _rows(right)),
            _picture("actual", f"an image of {given.size} pixels", _rows(given)),
        ]
        if places := _differences(right, given):
            description = f"they differ {_where(right, given)}"
            pictures.append(_picture("difference", description, _marked(_rows(right), places)))
        return tuple(pictures)


def _rows(image: _Parts) -> _Rows:
    width, height = image.width // image.step + 1, image.height // image.step + 1
    pixels: list[bytes] = []
    try:
        runs = list(_RUN.iter_unpack(base64.b64decode(image.runs_base64)))
    except (ValueError, struct.error):
        runs = []
    for count, colour in runs:
        pixels += [colour] * min(count, width * height - len(pixels))
    pixels += [_CLEAR] * (width * height - len(pixels))
    return [pixels[start : start + width] for start in range(0, len(pixels), width)]


def _differences(right: _Parts, given: _Parts) -> set[tuple[int, int]]:
    """The places in the previews, if those can be laid one over the other."""
    if (right.size, right.step) != (given.size, given.step):
        return set()
    return {
        (x, y)
        for y, (one, other) in enumerate(zip(_rows(right), _rows(given), strict=True))
        if one != other
        for x in range(len(one))
        if one[x] != other[x]
    }


def _where(right: _Parts, given: _Parts) -> str:
    places = _differences(right, given)
    if not places:
        return "in their pixels"
    xs, ys = ([each * right.step for each in axis] for axis in zip(*places, strict=True))
    return f"between ({min(xs)}, {min(ys)}) and ({max(xs)}, {max(ys)})"


def _marked(rows: _Rows, places: set[tuple[int, int]]) -> _Rows:
    """The right image, faded, with the wrong pixels in a strong colour."""
    faded = {pixel: bytes(part // 5 for part in pixel) for row in rows for pixel in set(row)}
    return [
        [_MARK if (x, y) in places else faded[pixel] for x, pixel in enumerate(row)]
        for y, row in enumerate(rows)
    ]


def _on_white(pixel: bytes) -> bytes:
    return bytes(min(255, part + 255 - pixel[0]) for part in pixel[1:])


def _picture(label: ExhibitLabel, description: str, rows: _Rows) -> Picture:
    colours = {pixel: _on_white(pixel) for row in rows for pixel in set(row)}
    lines = (b"\0" + b"".join(colours[pixel] for pixel in row) for row in rows)
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)),
        _chunk(b"IDAT", zlib.compress(b"".join(lines))),
        _chunk(b"IEND", b""),
    )
    png = b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
    return Picture(label, description, base64.b64encode(png).decode())


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


KIND = Image()
