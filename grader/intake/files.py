"""Reading one hand-in: what is taken, what is left out, and what is refused."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from grader import languages
from grader.intake.entries import DOCUMENTS, TreeEntry, UnreadableZip, is_litter, on_disk
from grader.model.errors import InputError
from grader.model.notebooks import NOTEBOOK
from grader.model.spec import Files
from grader.model.submissions import Student, Submission

MB = 2**20
TAKEN_BYTES = 8 * MB
TAKEN_FILES = 500
OPENED_FOLDERS = 500
OPENED_ZIPS = 10
UNPACKED_BYTES = 100 * MB
"""All that a student's zips unpack to, documents and junk aside."""
ZIP_BYTES = 1000 * MB
_INDEX_BYTES = 16 * MB
_NAME_BYTES, _PATH_BYTES = 255, 600

_MOST_SET_ASIDE = 50
_BACKUP_MARKS = re.compile(r"(~|#|\.bak|\.orig|\.swp)$", re.IGNORECASE)
_INSTALLED = frozenset({"node_modules", "site-packages"})
_BUILT = _INSTALLED | {"target", "compiled"}
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_ENVIRONMENT = _ENVIRONMENT_MARKS | {"bin", "scripts", "lib", "lib64", "include", "share", "etc"}
_OTHER_ARCHIVES = frozenset({".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"})


class _Refused(Exception):
    pass


def read_submission(path: Path) -> Submission:
    """One student's folder, file or zip."""
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: there is no such file or folder")
    entry = on_disk(str(path), os.path.basename(os.path.abspath(path)), folder=path.is_dir())
    submission = take(entry.name if path.is_dir() else os.path.splitext(entry.name)[0], [entry])
    if submission.fault:
        raise InputError(f"{path}: {submission.fault}")
    return submission


def take(
    id: str, entries: Iterable[TreeEntry], student: Student | None = None, notes: Iterable[str] = ()
) -> Submission:
    """The submission that these files, and the contents of these folders, make."""
    student = student or Student()
    with ExitStack() as stack:
        reader = _HandInReader(stack, list(notes))
        try:
            reader.find_files(opened(entries))
            files = reader.read()
        except _Refused as refusal:
            return Submission(id, {}, student, tuple(notes), str(refusal))
        except OSError as error:
            return Submission(id, {}, student, fault=f"the hand-in could not be read: {error}")
    set_aside = (*reader.documents, *reader.stray_programs)[:_MOST_SET_ASIDE]
    return Submission(
        id, files, student, tuple(reader.notes), unread=tuple(reader.unread), set_aside=set_aside
    )


def opened(entries: Iterable[TreeEntry]) -> list[TreeEntry]:
    """The entries, with each folder's contents in its place."""
    found = []
    for entry in entries:
        found += entry.children() if entry.kind == "folder" else [entry]
    return found


def is_program(path: str) -> bool:
    suffixes = (languages.get(name).suffix for name in languages.names())
    return path.lower().endswith((NOTEBOOK, *suffixes))


def listing(names: Iterable[str], most: int = 5) -> str:
    """Names for a sentence: "a, b and c"."""
    names = list(names)
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


class _HandInReader:
    def __init__(self, stack: ExitStack, notes: list[str]) -> None:
        self.stack = stack
        self.notes = notes
        self.found: dict[str, TreeEntry] = {}
        self.namesakes: list[tuple[str, TreeEntry]] = []
        self.unopened: list[str] = []
        self.unread: list[str] = []
        self.documents: list[str] = []
        self.stray_programs: list[str] = []
        """Links, backups, and what lies in a folder that a tool would usually own."""
        self.folders_left = OPENED_FOLDERS
        self.zips_left = OPENED_ZIPS

    def find_files(self, entries: list[TreeEntry]) -> None:
        """Breadth first, so that a limit only ever cuts off what lies deepest."""
        waiting = deque(self._without_tools_folders("", entries))
        links, skipped = [], []
        while waiting:
            path, entry = waiting.popleft()
            if entry.kind == "unsafe":
                raise _Refused(f"I did not open your zip, as it holds {entry.danger}: {path}.")
            if is_litter(entry):
                if _is_backup_of_a_program(path):
                    self.stray_programs.append(path)
            elif entry.kind == "link":
                links.append(path)
            elif len(entry.name.encode()) > _NAME_BYTES or len(path.encode()) > _PATH_BYTES:
                skipped.append(f"{path[:60]}…")
            elif entry.kind == "folder" or entry.suffix == ".zip":
                if not self.folders_left:
                    skipped.append(path)
                    continue
                self.folders_left -= 1
                waiting += self._without_tools_folders(f"{path}/", self._open(path, entry))
            elif entry.suffix in _OTHER_ARCHIVES:
                self.unopened.append(f"I cannot open {path}. Hand in plain files, or a zip.")
            elif entry.suffix in DOCUMENTS:
                self.documents.append(path)
            elif self.found.setdefault(path, entry) is not entry:
                self.namesakes.append((path, entry))
        if links:
            self.stray_programs += links
            self.notes.append(f"I do not follow links, so I left out {listing(links)}.")
        if skipped:
            self._note_unread(f"There is too much here, so I did not open {listing(skipped)}.")

    def _without_tools_folders(
        self, parent: str, entries: list[TreeEntry]
    ) -> Iterator[tuple[str, TreeEntry]]:
        """Of a virtual environment only its own parts go, as some are made of the work's folder."""
        is_environment = not _ENVIRONMENT_MARKS.isdisjoint(entry.name for entry in entries)
        for entry in entries:
            is_built = entry.kind == "folder" and entry.name in _BUILT
            if is_built or (is_environment and entry.name.lower() in _ENVIRONMENT):
                self.stray_programs += _programs_near_the_top(parent + entry.name, entry)
            else:
                yield parent + entry.name, entry

    def _open(self, path: str, entry: TreeEntry) -> list[TreeEntry]:
        if entry.kind == "folder":
            return entry.children()
        from grader.intake.zips import open_zip

        try:
            self.zips_left -= 1
            if self.zips_left < 0:
                raise UnreadableZip(f"comes after {OPENED_ZIPS} other zips")
            if entry.size_bytes() > ZIP_BYTES:
                raise UnreadableZip(f"is larger than {ZIP_BYTES // MB} MB")
            # Each zip's list of files gets half the room of the last, which bounds their sum.
            index_bytes = _INDEX_BYTES / 2 ** (OPENED_ZIPS - self.zips_left)
            return open_zip(entry, self.stack, index_bytes).children()
        except UnreadableZip as reason:
            self.unopened.append(f"I could not open {path}: it {reason}.")
            return []

    def read(self) -> Files:
        self._leave_out_large_zips()
        if self.unopened and not any(map(is_program, self.found)):
            raise _Refused(self.unopened[0])
        for note in self.unopened[:5]:
            self._note_unread(note)
        if self.documents and not self.found:
            self.notes.append(f"I cannot run {listing(self.documents)}.")
        files, left_out = self._read_what_fits()
        self._refuse_different_namesakes(files)
        if left_out and is_program(left_out[0]) and not any(map(is_program, files)):
            raise _Refused(
                f"I did not read {left_out[0]}: it is larger than {TAKEN_BYTES // MB} MB."
            )
        if left_out:
            limit = f"{TAKEN_FILES} files and {TAKEN_BYTES // MB} MB"
            self._note_unread(f"I take {limit} at most, so I left out {listing(left_out)}.")
        return dict(sorted(files.items()))

    def _note_unread(self, note: str) -> None:
        self.notes.append(note)
        self.unread.append(note)

    def _leave_out_large_zips(self) -> None:
        unpacked_bytes = sum(entry.size_bytes() for entry in self.found.values() if entry.zipped)
        if unpacked_bytes > UNPACKED_BYTES:
            limit = f"more than {UNPACKED_BYTES // MB} MB"
            self.unopened.append(f"I did not open your zip, as it unpacks to {limit}.")
            self.found = {path: entry for path, entry in self.found.items() if not entry.zipped}

    def _read_what_fits(self) -> tuple[Files, list[str]]:
        """The files, and the paths of those left out. Where not all fit, programs go first."""
        paths = list(self.found)
        size_bytes = sum(entry.size_bytes() for entry in self.found.values())
        if len(paths) > TAKEN_FILES or size_bytes > TAKEN_BYTES:
            paths.sort(key=lambda path: not is_program(path))
        files: Files = {}
        left_out = []
        room_bytes = TAKEN_BYTES
        for path in paths:
            if len(files) == TAKEN_FILES or self.found[path].size_bytes() > room_bytes:
                left_out.append(path)
                continue
            files[path] = _contents(path, self.found[path])
            room_bytes -= len(files[path])
        return files, left_out

    def _refuse_different_namesakes(self, files: Files) -> None:
        """Two attempts within a minute, say, or a folder and a flat file of the same student."""
        for path, namesake in self.namesakes:
            if path in files and is_program(path):
                same_size = namesake.size_bytes() == len(files[path])
                if not same_size or _contents(path, namesake) != files[path]:
                    raise _Refused(f"Two different files are called {path}, and I will not guess.")


def _is_backup_of_a_program(path: str) -> bool:
    mark = _BACKUP_MARKS.search(path)
    return mark is not None and is_program(path[: mark.start()])


def _programs_near_the_top(path: str, folder: TreeEntry, depth: int = 2) -> list[str]:
    """A tool keeps its own programs deeper, or among installed packages."""
    if folder.name in _INSTALLED or not depth:
        return []
    try:
        children = folder.children()[:_MOST_SET_ASIDE]
    except OSError:
        return []
    found = []
    for child in children:
        if child.kind == "folder":
            found += _programs_near_the_top(f"{path}/{child.name}", child, depth - 1)
        elif is_program(child.name) and child.name != "activate_this.py":
            found.append(f"{path}/{child.name}")
    return found


def _contents(path: str, entry: TreeEntry) -> bytes:
    try:
        return entry.read()
    except UnreadableZip as reason:
        if ".zip/" not in path.lower():
            raise OSError(f"the class's zip {reason}, at {path}") from None
        raise _Refused(f"I could not read {path}: its zip {reason}.") from None
