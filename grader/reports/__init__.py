"""Results as people read them: pages, the terminal and a spreadsheet."""

import re

_NOT_A_FILE_NAME = re.compile(r'[<>:"/\\|?*~]|^[. ]|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


def page_name(id: str) -> str:
    """The file name of a student's page, legal on any system."""
    if id.isprintable() and len(id.encode()) <= 200 and not _NOT_A_FILE_NAME.search(id):
        return f"{id}.html"
    import hashlib

    # No ordinary name has a tilde, so none can be mistaken for one of these.
    digest = hashlib.sha256(id.encode(errors="surrogatepass")).hexdigest()[:16]
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', id)[:40]}~{digest}.html"
