"""The reference, for those parts of a spec that cannot be read without it."""

from contextlib import suppress
from pathlib import Path

from grader import languages
from grader.model.errors import SpecError
from grader.model.spec import Files
from grader.spec import files
from grader.spec.document import Items, Keys, Node
from grader.spec.fields import Fields
from grader.spec.objectives import read_stem


class EarlyReference:
    """It is read only if asked for. What is wrong with it is told later, when it is read whole."""

    def __init__(self, path: Path | None, fields: Fields, usual_stem: str) -> None:
        self._path = path
        self._fields = fields
        self._usual_stem = usual_stem
        self._by_language: dict[str, Files] = {}

    def sources(self, language: str) -> Files:
        """The files that students write too."""
        if self._path and language not in self._by_language:
            self._by_language[language] = {}
            with suppress(SpecError):
                stems, suffix = self._stems(), languages.get(language).suffix
                found = files.read_sources(self._path, language, stems, self._fields.place)
                names = [stem + suffix for stem in stems]
                self._by_language[language] = {n: found[n] for n in names if n in found}
        return self._by_language.get(language, {})

    def _stems(self) -> list[str]:
        listed = self._fields.get("objectives", lambda node: node, None)
        objectives = listed.items if isinstance(listed, Items) else ()
        return list(dict.fromkeys(map(self._stem_of, objectives)))

    def _stem_of(self, objective: Node) -> str:
        pairs = objective.pairs if isinstance(objective, Keys) else ()
        named = [read_stem(node) for key, node in pairs if key.text == "file"]
        return named[0] if named else self._usual_stem
