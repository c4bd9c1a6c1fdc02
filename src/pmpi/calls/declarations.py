"""Reads the declarations of MPI's functions from a preprocessed header."""

from __future__ import annotations

import re
from dataclasses import dataclass

# Three levels of parentheses are enough for the attributes that MPI's headers use.
ATTRIBUTE = re.compile(r"__attribute__\s*\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)")
NOISE = re.compile(r'"(?:[^"\\]|\\.)*"|/\*.*?\*/|^\s*#[^\n]*', re.DOTALL | re.MULTILINE)
FUNCTION = re.compile(r"\s*(?:extern\s+)?(\w+)[\s*]+(MPIX?_\w+)\s*\((.*)\)\s*", re.DOTALL)
PARAMETER = re.compile(r"(.*?[\s*])(?!MPIX?_|(?:int|char|void)\b)(\w+)\s*((?:\[\w*\]\s*)*)")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    dimensions: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.name}{self.dimensions}"


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: tuple[Parameter, ...]

    def of_type(self, wanted: str) -> list[str]:
        """The names of the parameters of this type. An array does not count as its items."""
        return [p.name for p in self.parameters if (p.type, p.dimensions) == (wanted, "")]


def parameter(text: str, position: int) -> Parameter:
    text = " ".join(text.split())
    named = PARAMETER.fullmatch(text)
    if named:
        kind, name, dimensions = named.groups()
    else:
        kind, bracket, rest = text.partition("[")
        name, dimensions = f"unnamed_{position}", bracket + rest
    return Parameter(re.sub(r"\s*\*", "*", kind.strip()), name, dimensions)


def functions_in(header: str) -> dict[str, Function]:
    """Of a variadic function, only the fixed parameters are given."""
    functions = {}
    for statement in re.split("[;{}]", ATTRIBUTE.sub("", NOISE.sub("", header))):
        declared = FUNCTION.fullmatch(statement)
        if not declared:
            continue
        result, name, listed = declared.groups()
        texts = [text for text in listed.split(",") if text.strip() not in ("", "void", "...")]
        parameters = tuple(parameter(text, i) for i, text in enumerate(texts))
        functions[name] = Function(result, name, parameters)
    return functions
