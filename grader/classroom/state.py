"""What a class's `--out` folder remembers between runs.

It is one SQLite file, which gives on every system a lock that dies with its holder, and a record
of each result that outlives a kill. To lose it costs only a regrade.
"""

import hashlib
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader.model.errors import InputError
from grader.model.results import Result
from grader.storage.log import Log

FOLDER = ".archie"
_SAVE_SECONDS = 0.2
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS results (id TEXT PRIMARY KEY, key TEXT, result BLOB);
    CREATE TABLE IF NOT EXISTS written (path TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
    PRAGMA user_version = 1;
    COMMIT;
"""
_log = Log(__name__)


class State:
    def __init__(self, out: Path) -> None:
        self._unsaved: list[tuple[str, str, bytes]] = []
        self._saved_at = 0.0
        path = out / FOLDER / "state.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._open(path)
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            help = "wait for it to finish, or give this one another --out"
            raise InputError(f"{out}: another run is writing here\n  help: {help}") from None
        except sqlite3.DatabaseError:
            _log.info("%s is damaged, so all are graded again", path)
            path.unlink()
            self._open(path)

    def _open(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=1, isolation_level=None)
        try:
            self._database.executescript(_SCHEMA)
            if self._database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def result(self, id: str, key: str) -> Result | None:
        """The unadjusted result that this very work earned before, if it did."""
        query = "SELECT CAST(key AS BLOB), CAST(result AS BLOB) FROM results WHERE id = ?"
        for sealed_key, data in self._database.execute(query, (id,)):
            if data and sealed_key == _sealed(key, data).encode():
                return msgspec.json.decode(data, type=Result)
        return None

    def keep(self, key: str, result: Result) -> None:
        """A kill loses the last moment's results at most, which are then graded again."""
        data = msgspec.json.encode(result)
        self._unsaved.append((result.id, _sealed(key, data), data))
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with self._database:
            self._database.execute("BEGIN")
            self._database.executemany("REPLACE INTO results VALUES (?, ?, ?)", self._unsaved)
        self._unsaved, self._saved_at = [], time.monotonic()

    def forget_results(self, *, but: Iterable[str] = ()) -> None:
        gone = set(self._database.execute("SELECT id FROM results")) - {(id,) for id in but}
        self._database.executemany("DELETE FROM results WHERE id = ?", gone)

    def written(self) -> set[str]:
        """The files in the folder that are ARCHIE's own."""
        return {path for (path,) in self._database.execute("SELECT path FROM written")}

    def set_written(self, paths: Iterable[str]) -> None:
        with self._database:
            self._database.execute("BEGIN")
            self._database.execute("DELETE FROM written")
            self._database.executemany("INSERT INTO written VALUES (?)", ((p,) for p in paths))

    def notes(self) -> dict[str, str]:
        """What the first release remembered here of adjustments."""
        return dict(self._database.execute("SELECT name, value FROM notes"))

    def forget_notes(self) -> None:
        self._database.execute("DELETE FROM notes")


def _sealed(key: str, data: bytes) -> str:
    """A key that fits only this very result, so that one damaged on disk is graded again."""
    return hashlib.sha256(key.encode() + data).hexdigest()
