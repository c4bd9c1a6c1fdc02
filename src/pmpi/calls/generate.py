"""Writes one layer of a back end, or the entry points of a preload, from MPI's own header.

usage: generate.py LAYER|libtoporank_pmpi|libtoporank_reorder OUTPUT PREPROCESSED-HEADER...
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


def with_our_names(function: Function) -> Function:
    rule = rules.counting_rule(function.name)
    old = function.parameters
    names = rule.parameters.split() if rule else []
    renamed = tuple(replace(parameter, name=name) for parameter, name in zip(old, names))
    return replace(function, parameters=renamed + old[len(renamed) :])


def fortran_handlers() -> dict[Function, str]:
    return {
        Function("void", symbol, tuple(Parameter("void*", f"a{i}") for i in range(n))): handler
        for call, (handler, n) in rules.FORTRAN_HANDLERS.items()
        for symbol in rules.fortran_symbols(call)
    }


def arguments_of(function: Function) -> str:
    return ", ".join(parameter.name for parameter in function.parameters)


def placing(function: Function) -> list[str]:
    name = function.name
    comms = [] if name in rules.KEEP_THE_REAL_WORLD else function.of_type("MPI_Comm")
    lines = [f"{comm} = placed_world::in_place_of({comm});" for comm in comms]
    for call, deciding in rules.ORDER_FREE.items():
        if rules.is_form_of(call, name):
            lines = [f"{comms[0]} = placed_world::for_{call}({comms[0]}{deciding});"]
    if name in ("MPI_Reduce", "MPI_Reduce_c"):
        at_risk = f"reduce_fault::may_strike(count, datatype, {comms[0]})"
        lines.insert(0, f"if ({at_risk}) return reduce_fault::reduce({arguments_of(function)});")
    return lines


def zeroing(function: Function) -> list[str]:
    if not rules.EXCHANGING.fullmatch(function.name):
        return []
    buffer, (comm,) = function.parameters[0].name, function.of_type("MPI_Comm")
    return [f"{buffer} = control_run::zeros_in_place_of({buffer}, {comm});"]


def counting(function: Function, rule: rules.Counted) -> str:
    (handle,) = function.of_type("MPI_Comm") or function.of_type("MPI_Win")
    kind = "OnComm" if function.of_type("MPI_Comm") else "OnWindow"
    requests = function.of_type("MPI_Request*")
    form = "nonblocking" if requests else "blocking"
    if rules.is_persistent(function.name):
        form = "persistent"
    arguments = f"{kind}{{{handle}}}, {requests[0] if form == 'persistent' else 'nullptr'}"
    return f"count_call<CallForm::{form}>({arguments}, [=](auto& tally) {{ {rule.traffic} }})"


def body(layer: str, function: Function, handler: str | None) -> list[str]:
    """Empty if the layer lets the call pass."""
    name, arguments = function.name, arguments_of(function)
    lines = {"place": placing, "control": zeroing}.get(layer, lambda _: [])(function)
    if layer == "count" and rules.is_timed(name):
        lines.append("const mpi_time::Timed timed;")
    if handler:
        return [*lines, f"return {handler}(next_{name}, {arguments});"]
    if layer == "count" and (rule := rules.counting_rule(name)):
        return [
            *lines,
            f"if (const int error = next_{name}({arguments})) [[unlikely]] return error;",
            f"using namespace traffic_counter;\n  {counting(function, rule)};",
            "return MPI_SUCCESS;",
        ]
    return [*lines, f"return next_{name}({arguments});"] if lines else []


def bodies(layer: str, functions: dict[str, Function]) -> dict[Function, list[str]]:
    handlers = {with_our_names(f): rules.HANDLERS[layer].get(f.name) for f in functions.values()}
    if layer == "place":
        handlers.update(fortran_handlers())
    return {f: lines for f, handler in handlers.items() if (lines := body(layer, f, handler))}


def wrapper(function: Function, lines: list[str]) -> str:
    listed = ", ".join(map(str, function.parameters))
    text = "".join(f"  {line}\n" for line in lines)
    return (
        f"{function.result} (*next_{function.name})({listed});\n"
        f"[[gnu::flatten]] {function.result} wrap_{function.name}({listed}) {{\n{text}}}\n"
    )


def layer_source(layer: str, header: Path) -> str:
    functions = known_functions(header)
    wrapped = bodies(layer, functions)
    rows = "".join(f'  wrapped_call<wrap_{f.name}, next_{f.name}>("{f.name}"),\n' for f in wrapped)
    names = "".join(f'  "{name}",\n' for name in sorted(functions))
    known = f"constexpr const char* names[] = {{\n{names}}};\n"
    known += "constinit const std::span<const char* const> known_calls = names;\n"
    headers = ["calls/table", *rules.INCLUDES[layer].split()]
    return (
        NOTICE
        + "".join(f'#include "{name}.hpp"\n' for name in headers)
        + "\nnamespace toporank {\nnamespace {\n\n"
        + "\n".join(wrapper(*each) for each in wrapped.items())
        + f"\nconstexpr WrappedCall calls[] = {{\n{rows}}};\n\n}}  // namespace\n\n"
        + f"constinit const Layer {layer}_layer = calls;\n"
        + (known if layer == "place" else "")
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
    wrapped = {f.name: f for layer in rules.HANDLERS for f in bodies(layer, functions)}
    text = f'{NOTICE}#include "loader/entry_point.h"\n\n'
    for name in list(rules.CONSTRUCTORS) if only_constructors else list(wrapped):
        if name in functions:
            text += entry_point(name, wrapped[name], "P" + name)
        text += entry_point("P" + name if name in functions else name, wrapped[name], None)
    return text


def main() -> None:
    kind, output, *paths = sys.argv[1:]
    headers = [Path(path) for path in paths]
    if kind in rules.HANDLERS:
        Path(output).write_text(layer_source(kind, headers[0]))
    else:
        Path(output).write_text(preload(headers, kind == "libtoporank_reorder"))


main()
