"""Zips that are the same bytes whenever their files are."""

import io
import stat
import zipfile
from collections.abc import Collection, Iterable


def zip_of(files: Iterable[tuple[str, bytes]], executable: Collection[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, or the mode would be ignored.
            info.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
