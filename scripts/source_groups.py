#!/usr/bin/env python3
"""Divides C++ sources into groups that can each be compiled as one file.

Most of a file's compile or lint time goes into library headers, which a group reads only once.

usage: source_groups.py FILE...     prints a line for each group
"""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Iterable, NamedTuple

# Larger groups gain little, and leave a core idle at the end.
MOST_BYTES = 100_000
HEADERS = list(Path(__file__).resolve().parents[1].glob("src/**/*.hpp"))

COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
)
# These rely on clang-format: only what is at namespace scope starts in the first column.
UNNAMED_NAMESPACE = re.compile(r"(?ms)^namespace \{$(.*?)^\}  $")
DECLARED = re.compile(
    r"(?m)^(?=\w)(?!namespace )(?:template <.*?>\s)?[^(={;\n]*?(\w+)(?:[({;\[]| [={:]| final)"
)
OUTSIDE = re.compile(r"(?m)^(?:static|constexpr|const|using|struct|class|enum) .*")
USED_NAMESPACE = re.compile(r"\busing namespace (?!toporank;|std::\w*literals;)[\w:]*?(\w+);")
# The public C++ header has names that the internal headers also have.
REACHES_OTHERS = re.compile(r"(?m)^(#define|#undef|#include <toporank/toporank.hpp>)")
CALLED_OR_TYPE = re.compile(r"(?<![\w.:])(?<!->)([a-z]\w*(?=\()|[A-Z]\w*)")
NO_DECLARATION = re.compile(r"[A-Z_]+|static_assert|toporank")


class Source(NamedTuple):
    path: str
    size: int
    private: set[str]
    used: set[str]
    is_alone: bool


def code_of(path: Path) -> str:
    return COMMENT_OR_LITERAL.sub("", path.read_text())


@cache
def body_of(namespace: str) -> str:
    """All that the project's headers declare in it."""
    body = re.compile(rf"(?ms)^namespace (?:[\w:]+::)?{namespace} \{{$(.*?)^\}}  $")
    return "".join(found for path in HEADERS for found in body.findall(code_of(path)))


def scan(path: str) -> Source:
    text = code_of(Path(path))
    borrowed = [body_of(namespace) for namespace in USED_NAMESPACE.findall(text)]
    private = "\n".join(UNNAMED_NAMESPACE.findall(text) + OUTSIDE.findall(text) + borrowed)
    names = {name for name in DECLARED.findall(private) if not NO_DECLARATION.fullmatch(name)}
    used = names | set(CALLED_OR_TYPE.findall(text))
    is_alone = not all(borrowed) or bool(REACHES_OTHERS.search(text))
    return Source(path, len(text), names, used, is_alone)


def clash(a: Source, b: Source) -> bool:
    """Whether either file could change what a name means in the other."""
    return a.is_alone or b.is_alone or bool(a.private & b.used or b.private & a.used)


def groups_of(paths: Iterable[str]) -> list[list[str]]:
    groups: list[list[Source]] = []
    for source in map(scan, sorted(paths)):
        for group in groups:
            fits = source.size + sum(other.size for other in group) <= MOST_BYTES
            if fits and not any(clash(source, other) for other in group):
                group.append(source)
                break
        else:
            groups.append([source])
    return [[source.path for source in group] for group in groups]


if __name__ == "__main__":
    for paths in groups_of(sys.argv[1:]):
        print(*paths, sep="\t")
