"""Writes the wrappers of a back end, or the entry points of a preload, from MPI's own header.

usage: generate.py backend|pmpi|reorder OUTPUT PREPROCESSED-HEADER...
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import rules
from declarations import Function, Parameter, functions_in

NOTICE = "/* Written by generate.py. */\n"


def known_functions(header: Path) -> dict[str, Function]:
    declared = functions_in(header.read_text())
    if "MPI_Comm_rank" not in declared:
        sys.exit(f"{header}: MPI_Comm_rank is not declared there")
    functions = functions_in(Path(__file__).with_name("other_calls.h").read_text()) | declared
    for name, blocking in list(functions.items()):
        nonblocking = functions.get("MPI_I" + name.removeprefix("MPI_").lower())
        if nonblocking and blocking.parameters[-1].type == "MPI_Comm":
            added = (Parameter("MPI_Info", "info"), nonblocking.parameters[-1])
            persistent = Function("int", name + "_init", blocking.parameters + added)
            functions.setdefault(persistent.name, persistent)
    return functions


def is_wrapped(function: Function) -> bool:
    name = function.name
    has_rule = name in rules.HANDLERS or rules.counting_rule(name) or rules.is_timed(name)
    return bool(function.of_type("MPI_Comm") or has_rule)


def fortran_functions() -> list[tuple[Function, str]]:
    return [
        (Function("void", symbol, tuple(Parameter("void*", f"a{i}") for i in range(n))), handler)
        for call, (handler, n) in rules.FORTRAN_HANDLERS.items()
        for symbol in rules.fortran_symbols(call)
    ]


def counting(function: Function, rule: rules.Counted) -> str:
    (handle,) = function.of_type("MPI_Comm") or function.of_type("MPI_Win")
    kind = "on_comm" if function.of_type("MPI_Comm") else "on_window"
    request = function.parameters[-1].name if rules.is_persistent(function.name) else "nullptr"
    traffic = f"[&](traffic_counter::Tally& tally) {{ {rule.traffic} }}"
    return f"traffic_counter::count(traffic_counter::{kind}({handle}), {request}, {traffic})"


def wrapper(function: Function, handler: str | None) -> str:
    rule = rules.counting_rule(function.name)
    if rule:
        old = function.parameters
        renamed = tuple(replace(p, name=name) for p, name in zip(old, rule.parameters.split()))
        function = replace(function, parameters=renamed + old[len(renamed) :])
    name = function.name
    listed = ", ".join(map(str, function.parameters))
    arguments = ", ".join(p.name for p in function.parameters)
    body = [
        f"{comm} = placed_world::in_place_of({comm});"
        for comm in function.of_type("MPI_Comm")
        if name not in rules.KEEP_THE_REAL_WORLD
    ]
    if rules.EXCHANGING.fullmatch(name):
        buffer, (comm,) = function.parameters[0].name, function.of_type("MPI_Comm")
        body.append(f"{buffer} = control_run::sent_for({buffer}, {comm});")
    if rules.is_timed(name):
        body.append("const mpi_time::Timed timed;")
    if handler:
        body.append(f"return {handler}(next_{name}, {arguments});")
    elif rule:
        body.append(f"const int result_code = next_{name}({arguments});")
        body.append(f"if (result_code == MPI_SUCCESS) {counting(function, rule)};")
        body.append("return result_code;")
    else:
        body.append(f"return next_{name}({arguments});")
    lines = "".join(f"  {line}\n" for line in body)
    return (
        f"{function.result} (*next_{name})({listed});\n"
        f"{function.result} wrap_{name}({listed}) {{\n{lines}}}\n"
    )


def backend(header: Path) -> str:
    functions = known_functions(header)
    wrapped = [(f, rules.HANDLERS.get(f.name)) for f in functions.values() if is_wrapped(f)]
    wrapped += fortran_functions()
    rows = "".join(
        f'    wrapped_call<wrap_{f.name}, next_{f.name}>("{f.name}"),\n' for f, _ in wrapped
    )
    names = "".join(f'    "{name}",\n' for name in sorted(functions))
    return (
        f'{NOTICE}#include "pmpi/calls/handlers.hpp"\n\nnamespace toporank {{\nnamespace {{\n\n'
        + "\n".join(wrapper(*each) for each in wrapped)
        + f"\nconstexpr WrappedCall calls[] = {{\n{rows}}};\n"
        + f"\nconstexpr const char* names[] = {{\n{names}}};\n"
        + "\n}  // namespace\n\n"
        + "std::span<const WrappedCall> wrapped_calls() { return calls; }\n"
        + "std::span<const char* const> known_calls() { return names; }\n"
        + "\n}  // namespace toporank\n"
    )


def entry_point(symbol: str, function: Function, profiling_name: str | None) -> str:
    """It passes words on, and so serves every ABI: MPI takes only integers and pointers."""
    words = [f"a{i}" for i in range(len(function.parameters))]
    listed = ", ".join(f"Word {word}" for word in words) or "void"
    twin = f'"{profiling_name}"' if profiling_name else "NULL"
    return f'ENTRY_POINT({symbol}, "{function.name}", {twin}, ({listed}), ({", ".join(words)}))\n'


def preload(headers: list[Path], only_constructors: bool) -> str:
    functions = {name: f for header in headers for name, f in known_functions(header).items()}
    text = f'{NOTICE}#include "pmpi/loader/entry_point.h"\n\n'
    for name, function in functions.items():
        if name in rules.CONSTRUCTORS if only_constructors else is_wrapped(function):
            text += entry_point(name, function, "P" + name) + entry_point(
                "P" + name, function, None
            )
    if not only_constructors:
        text += "".join(entry_point(f.name, f, None) for f, _ in fortran_functions())
    return text


def main() -> None:
    kind, output, *paths = sys.argv[1:]
    headers = [Path(path) for path in paths]
    text = backend(headers[0]) if kind == "backend" else preload(headers, kind == "reorder")
    Path(output).write_text(text)


main()
