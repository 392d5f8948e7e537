"""Matches a job's parameters to its function's arguments."""
from typing import Any, Callable, List, Sequence

BoundFunction = Callable[[Sequence[Any]], Any]


def find_decorated(function: Callable[..., Any]) -> Callable[..., Any]:
    """Looks through each wrapper(*args, **kwargs) that has no signature."""
    for _ in range(20):
        code = getattr(function, "__code__", None)
        if not code or code.co_argcount or hasattr(function, "__wrapped__"):
            break
        inner = [cell.cell_contents for cell in function.__closure__ or ()
                 if hasattr(cell.cell_contents, "__code__")
                 and cell.cell_contents is not function]
        if len(inner) != 1 or code.co_kwonlyargcount:
            break
        function = inner[0]
    return function


def bind_parameters(function: Callable[..., Any], names: List[str],
                    extra: List[Any]) -> BoundFunction:
    """Returns a function that takes the values of the parameters `names`.

    They go by name if `function` accepts all the names, and else by position.
    `extra` fills the remaining positional arguments.
    """
    def call_by_position(values: Sequence[Any]) -> Any:
        return function(*values, *extra)

    if not names:
        return call_by_position
    import inspect  # only here, since it takes 10 ms
    try:
        arguments = inspect.signature(
            find_decorated(function)).parameters.values()
    except (TypeError, ValueError):
        return call_by_position
    kinds = {argument.kind for argument in arguments}
    positional = [argument.name for argument in arguments
                  if argument.kind < argument.VAR_POSITIONAL]
    named = positional + [argument.name for argument in arguments
                          if argument.kind == argument.KEYWORD_ONLY]
    if names == positional[:len(names)]:
        return call_by_position

    lowered = [name.lower() for name in named]
    misplaced = [name for index, name in enumerate(names)
                 if name.lower() in lowered and (
                     index >= len(positional)
                     or lowered[index] != name.lower())]
    fits_by_position = not misplaced and (
        inspect.Parameter.VAR_POSITIONAL in kinds
        or len(names) + len(extra) <= len(positional))
    if set(names) <= set(named) or (
            inspect.Parameter.VAR_KEYWORD in kinds and not fits_by_position
            and set(misplaced) <= set(named)):
        return bind_by_name(function, names, extra, positional)
    if misplaced:
        raise TypeError(
            "the parameters ({}) match the function's arguments ({}) only in "
            "part, and by position {} would go to another argument".format(
                ", ".join(names), ", ".join(named), misplaced[0]))
    return call_by_position


def bind_by_name(function: Callable[..., Any], names: List[str],
                 extra: List[Any], positional: List[str]) -> BoundFunction:
    # Indices into the parameters' values followed by `extra`.
    unused = list(range(len(names), len(names) + len(extra)))
    order = []
    for name in positional:
        if name not in names and not unused:
            break
        order.append(names.index(name) if name in names else unused.pop(0))
    order += unused
    keywords = [(name, index) for index, name in enumerate(names)
                if index not in order]

    def call_by_name(values: Sequence[Any]) -> Any:
        merged = [*values, *extra]
        return function(*[merged[index] for index in order],
                        **{name: merged[index] for name, index in keywords})
    return call_by_name
