"""Which of a student's files each import means."""

import posixpath
import sys
from collections.abc import Collection, Sequence


class OwnModules:
    """`imported` gathers the files that were asked for, in order, after those to start from."""

    def __init__(self, files: Collection[str], starts: Sequence[str]) -> None:
        self.imported = list(starts)
        self._files = {_path_of(file): file for file in files if file.endswith(".py")}
        self._paths = {path[:size] for path in self._files for size in range(1, len(path) + 1)}

    def absolute(self, importer: str, module: str, level: int) -> list[str]:
        """A dotted name, after `level` dots, as a path from the top of the student's folder."""
        names = module.split(".") if module else []
        folder = [name for name in posixpath.dirname(importer).split("/") if name]
        if level:
            return folder[: max(len(folder) - level + 1, 0)] + names
        if (names[0],) in self._paths or names[0] in sys.stdlib_module_names:
            return names
        if (*folder, names[0]) in self._paths:
            return folder + names
        # A program can put any of its folders on `sys.path`.
        elsewhere = sorted(path for path in self._paths if path[-1] == names[0])
        return [*elsewhere[0], *names[1:]] if elsewhere else names

    def follow(self, path: Sequence[str]) -> int:
        """Note the files on a path. Give how many of its names are the student's modules."""
        if not path or path[0] in sys.stdlib_module_names:
            return 0
        size = 0
        while size < len(path) and tuple(path[: size + 1]) in self._paths:
            size += 1
            file = self._files.get(tuple(path[:size]))
            if file and file not in self.imported:
                self.imported.append(file)
        return size


def _path_of(file: str) -> tuple[str, ...]:
    return tuple(file.removesuffix(".py").removesuffix("/__init__").split("/"))
