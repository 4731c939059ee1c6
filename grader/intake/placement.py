"""Finding the files that a spec asks for among those that a student handed in.

Each wanted file goes to the likeliest name. An edited file beats an untouched starter, and a
file beats its namesakes in the folders below it. Whatever is still tied is named and not run.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from grader import languages
from grader.intake.files import is_program, listing
from grader.intake.names import NameMatch, can_exist_here, name_match, without_copy_marks
from grader.languages.base import Language
from grader.model.errors import GraderFault, InputError
from grader.model.notebooks import NOTEBOOK
from grader.model.spec import Files, Spec
from grader.model.submissions import Solution, Submission
from grader.storage.text import decode_text

# What a kit or a course's repository holds beside its starters.
_PART_OF_A_PROJECT = re.compile(
    r"assignment\.yaml|HOW-TO\.md|mission\.html|(README|LICEN[CS]E)\b.*|requirements\.txt"
    r"|.*\.(toml|lock|ini|cfg)",
    re.IGNORECASE,
)


class _Candidate(Struct, frozen=True):
    path: str
    name_match: NameMatch
    text: str
    edited: bool


class _Search(Struct, frozen=True):
    """One language's candidates by wanted name: `best` has one each, none, or those that tie."""

    language: Language
    best: dict[str, list[_Candidate]]
    passed_over: list[_Candidate]
    untouched: tuple[str, ...]
    spare: list[_Candidate]
    """Programs whose names say nothing of what they are."""

    @property
    def edited(self) -> list[_Candidate]:
        return [tied[0] for tied in self.best.values() if tied and tied[0].edited]

    @property
    def edited_counts(self) -> tuple[int, ...]:
        """How many edited files there are with each match of name. A copy's is as good as exact."""
        found = {c.path: max(c.name_match, NameMatch.COPY) for c in self.edited}
        return tuple(list(found.values()).count(each) for each in NameMatch)

    @property
    def strength(self) -> tuple[int, ...]:
        """Edited files decide. A starter that was emptied breaks a tie, then an untouched one."""
        found = len([tied for tied in self.best.values() if tied])
        emptied = found - len(self.edited) - len(self.untouched)
        return (*self.edited_counts, emptied, found)


def place(
    spec: Spec, submission: Submission, starters: Mapping[str, Files], language: str | None = None
) -> Solution:
    """The files to run. The solution's notes begin with the submission's own."""
    if language and language not in spec.languages:
        choices = " or ".join(spec.languages)
        raise InputError(f"{spec.path} is not set in {language}; choose {choices}")
    if submission.fault:
        raise GraderFault(submission.fault)
    names = (language,) if language else spec.languages
    searches = [_search(spec, submission.files, starters, name) for name in names]
    search, *others = _strongest_first(searches)
    rivals = [other for other in others if other.edited]
    if rivals and rivals[0].edited_counts == search.edited_counts:
        absent = dict.fromkeys(search.best, _why_no_language([search, *rivals]))
        return Solution(search.language.name, dict(spec.provided), absent, True, submission.notes)

    chosen = {wanted: tied[0].path for wanted, tied in search.best.items() if len(tied) == 1}
    files = _lay_out(spec, submission.files, chosen, search)
    notes = [*submission.notes, *_notes_on_choice(chosen, search, rivals)]
    replaced = _changed_provided_programs(spec, submission.files, chosen, search.language)
    if replaced:
        notes.append(f"I used the course's own {listing(replaced)}, so changes there do not count.")
    if impossible := [name for name in files if not can_exist_here(name)]:
        notes.append(f"Windows allows no such name, so I left out {listing(impossible)}.")
        files = {name: data for name, data in files.items() if can_exist_here(name)}
    absent = {
        wanted: submission.refusal or _why_absent(wanted, tied, submission.files, searches)
        for wanted, tied in search.best.items()
        if wanted not in chosen
    }
    has_unused = any(candidate.path not in chosen.values() for candidate in search.spare)
    is_ambiguous = any(search.best[wanted] or has_unused for wanted in absent)
    elsewhere = replaced
    if search.untouched:
        elsewhere = replaced + _other_writings(spec, submission, starters, search.language)
    doubts = (*submission.unread, *_doubts(chosen, search, elsewhere))
    return Solution(
        search.language.name, files, absent, is_ambiguous, tuple(notes), search.untouched, doubts
    )


def _strongest_first(searches: list[_Search]) -> list[_Search]:
    if len(searches) == 1:
        return searches
    return sorted(searches, key=lambda search: search.strength, reverse=True)


def _changed_provided_programs(
    spec: Spec, files: Files, chosen: dict[str, str], language: Language
) -> list[str]:
    return [
        name
        for name, data in _files_beside(files, chosen).items()
        if name.endswith(language.suffix) and name in spec.provided and name not in chosen
        if _normalised(data) != _starter_text(spec.provided[name])
    ]


def _other_writings(
    spec: Spec, submission: Submission, starters: Mapping[str, Files], language: Language
) -> list[str]:
    """What is neither a program in this language nor the course's own: a document, a photograph."""
    groups = (spec.provided, *starters.values())
    given = {posixpath.basename(name) for files in groups for name in files}
    others = [path for path in submission.files if not path.endswith((language.suffix, NOTEBOOK))]
    set_aside = [
        path for path in submission.set_aside if is_program(path) or not _is_given(path, given)
    ]
    return set_aside + [path for path in others if not _is_given(path, given)]


def _is_given(path: str, given: set[str]) -> bool:
    name = posixpath.basename(path)
    return name in given or _PART_OF_A_PROJECT.fullmatch(name) is not None


def _doubts(chosen: dict[str, str], search: _Search, elsewhere: list[str]) -> Iterator[str]:
    """Files that were not graded, and may be what the student meant to be."""
    unused = [each.path for each in search.spare if each.path not in chosen.values()]
    if search.untouched and (places := listing(unused + elsewhere)):
        yield f"Nothing was written in {listing(search.untouched)}. The work may be in {places}."
    # What lies in another folder, such as `old/`, was put aside by the student.
    folders = set(map(_folder_of, chosen.values()))
    if copies := [each.path for each in search.passed_over if _folder_of(each.path) in folders]:
        yield f"I did not grade {listing(copies)}, which may be a later version."


def _why_no_language(searches: list[_Search]) -> str:
    found = listing(candidate.path for search in searches for candidate in search.edited)
    return (
        f"I found work in more than one language ({found}), and I will not guess which "
        "to grade. Keep only one, or choose with --language."
    )


def _notes_on_choice(chosen: dict[str, str], search: _Search, rivals: list[_Search]) -> list[str]:
    notes = []
    for wanted, path in chosen.items():
        if posixpath.basename(path) != posixpath.basename(wanted):
            notes.append(f"I was looking for {wanted}, and took {path} to be it.")
        elif path != wanted:
            notes.append(f"I found {wanted} at {path}.")
    set_aside = search.passed_over + [candidate for rival in rivals for candidate in rival.edited]
    if set_aside:
        notes.append(f"I did not grade {listing(each.path for each in set_aside)}.")
    return notes


def _normalised(source: bytes) -> str:
    """What is left of a text whichever editor saved it."""
    return "\n".join(line.rstrip() for line in decode_text(source).strip().split("\n"))


_starter_text = lru_cache(maxsize=64)(_normalised)


def _candidates(
    spec: Spec, files: Files, language: Language, wanted_names: list[str], starters: dict[str, str]
) -> Iterator[tuple[str, _Candidate]]:
    """Each file that might be a wanted one, with the name that it is most like."""
    for path, source in files.items():
        is_notebook = path.lower().endswith(NOTEBOOK) and language.has_notebooks
        as_program = path[: -len(NOTEBOOK)] + language.suffix if is_notebook else path
        matches = [(name_match(as_program, wanted), wanted) for wanted in wanted_names]
        match, wanted = min(matches, default=(NameMatch.NONE, ""))
        if match == NameMatch.NONE:
            continue
        if is_notebook:
            match = max(match, NameMatch.COPY)
        text = _normalised(source)
        if match == NameMatch.EXACT or not _is_provided(spec, path, text, match):
            is_edited = bool(text) and text not in starters.values()
            yield wanted, _Candidate(path, match, text, is_edited)


def _search(spec: Spec, files: Files, starters: Mapping[str, Files], name: str) -> _Search:
    language = languages.get(name)
    starter_texts = {file: _starter_text(data) for file, data in starters.get(name, {}).items()}
    named: dict[str, list[_Candidate]] = {s + language.suffix: [] for s in spec.stems(name)}
    spare: list[_Candidate] = []
    for wanted, candidate in _candidates(spec, files, language, list(named), starter_texts):
        if candidate.name_match == NameMatch.SUFFIX:
            spare.append(candidate)
        else:
            named[wanted].append(candidate)

    best = {wanted: _best(candidates) for wanted, candidates in named.items()}
    taken = [candidate for tied in best.values() for candidate in tied]
    spare = _distinct([c for c in spare if c.edited and not _is_helper(c, taken)])
    lacking = [wanted for wanted, tied in best.items() if not (tied and tied[0].edited)]
    if len(lacking) == 1 and (len(spare) == 1 or not best[lacking[0]]):
        best[lacking[0]] = spare
    passed_over = [
        candidate
        for wanted, candidates in named.items()
        for candidate in candidates
        if candidate.edited and len(best[wanted]) == 1 and candidate.text != best[wanted][0].text
    ]
    untouched = [w for w, tied in best.items() if tied and tied[0].text == starter_texts.get(w)]
    return _Search(language, best, passed_over, tuple(untouched), spare)


def _is_provided(spec: Spec, path: str, text: str, match: NameMatch) -> bool:
    return any(
        name_match(path, name) <= min(NameMatch.COPY, match - 1)
        or (name_match(path, name) < NameMatch.NONE and text == _normalised(data))
        for name, data in spec.provided.items()
    )


def _is_helper(candidate: _Candidate, taken: list[_Candidate]) -> bool:
    """Whether a file that is being graded speaks of this one, as an import would."""
    stem = posixpath.splitext(posixpath.basename(without_copy_marks(candidate.path)))[0]
    return any(c.edited and re.search(rf"\b{re.escape(stem)}\b", c.text) for c in taken)


def _distinct(candidates: list[_Candidate]) -> list[_Candidate]:
    """Copies of one text are no choice at all."""
    by_text: dict[str, _Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (c.name_match, c.path.count("/"), c.path)):
        by_text.setdefault(candidate.text, candidate)
    return list(by_text.values())


def _best(candidates: list[_Candidate]) -> list[_Candidate]:
    edited = _distinct([candidate for candidate in candidates if candidate.edited])
    if not edited:
        return _distinct(candidates)[:1]

    def above(upper: _Candidate, lower: _Candidate) -> bool:
        return _folder_of(upper.path) != _folder_of(lower.path) and lower.path.startswith(
            _folder_of(upper.path)
        )

    likeliest = [c for c in edited if c.name_match == edited[0].name_match]
    tied = [c for c in likeliest if not any(above(other, c) for other in likeliest)]
    # Of `hw1 (1).py` and `old/hw1.py`, one has the name and the other has the place.
    rivals = [c for c in edited if c.name_match == NameMatch.COPY and c not in likeliest]
    return tied + [rival for rival in rivals if any(above(rival, c) for c in tied)]


def _why_absent(wanted: str, tied: list[_Candidate], files: Files, searches: list[_Search]) -> str:
    if tied:
        found = listing(candidate.path for candidate in tied)
        return (
            f"{found} could each be {wanted}, and I will not guess. "
            f"Name the right one {wanted}, and remove any other of that name."
        )
    used = {c.path for search in searches for each in search.best.values() for c in each}
    if not used:  # Then nothing tells which language the student meant.
        stem = posixpath.splitext(wanted)[0]
        names = (name for s in searches for name in s.best if name == stem + s.language.suffix)
        wanted = " or ".join(names)
    if not files:
        return f"I was looking for {wanted}, but no program was handed in."
    others = listing(path for path in files if path not in used)
    return f"I could not find {wanted}." + (f" I did find {others}." if others else "")


def _lay_out(spec: Spec, files: Files, chosen: dict[str, str], search: _Search) -> Files:
    """The chosen files, the provided ones, and what lay beside or below the chosen."""
    language = search.language
    laid = {wanted: language.clean(files[path]) for wanted, path in chosen.items()}
    laid |= {name: data for name, data in spec.provided.items() if name not in chosen}
    beside = _files_beside(files, chosen)
    # Canvas renames a helper that is handed in twice, but the program still asks for the old name.
    renamed = [(without_copy_marks(name), data) for name, data in beside.items()]
    mentions = b"\n".join(laid[wanted] for wanted in chosen).decode(errors="replace")
    renamed = [item for item in renamed if posixpath.splitext(item[0])[0] in mentions]

    # Some disks ignore letter case, and none holds a file and a folder of one name.
    names = {name.casefold() for name in (*laid, *search.best)}
    folders = {folder for name in names for folder in _folders(name)}
    for name, data in (*beside.items(), *renamed):
        key = name.casefold()
        if language.is_project_file(name, spec.provided):
            continue
        if key not in names and key not in folders and names.isdisjoint(_folders(key)):
            laid[name] = language.clean(data) if name.endswith(language.suffix) else data
            names.add(key)
            folders.update(_folders(key))
    return laid


def _files_beside(files: Files, chosen: dict[str, str]) -> Files:
    """The other files in each chosen one's folder or below it, by their paths from there."""
    beside: Files = {}
    for wanted, path in chosen.items():
        has_wanted_path = f"/{path}".endswith(f"/{wanted}")
        folder = path.removesuffix(wanted) if has_wanted_path else _folder_of(path)
        # A package that was handed in without its own folder is put back into it.
        package = "" if has_wanted_path else _folder_of(wanted)
        for other, data in sorted(files.items()):
            if other.startswith(folder) and other not in chosen.values():
                beside.setdefault(package + other.removeprefix(folder), data)
    return beside


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _folders(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if character == "/"]
