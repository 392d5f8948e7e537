"""Gives each process of a job its own random streams."""
import os
import sys
import types
from typing import Any, Callable, Dict, Iterable, List, Optional, Set

GENERATOR_TYPES = (("random", "Random"), ("numpy.random", "RandomState"),
                   ("numpy.random", "Generator"), ("torch", "Generator"))


def get_attributes(owner: Any) -> Any:
    """Like vars(), but runs no code of a proxy object or a lazy module."""
    try:
        return object.__getattribute__(owner, "__dict__")
    except (AttributeError, TypeError):
        return {}


def is_user_module(module: Any) -> bool:
    path = str(get_attributes(module).get("__file__") or os.__file__)
    return not ("-packages/" in path
                or path.startswith(os.path.dirname(os.__file__) + "/"))


def list_named_values(owner: Any) -> Iterable[Any]:
    """Returns the attributes of `owner`, or a function's captured values."""
    if issubclass(type(owner), types.FunctionType):
        values = list(owner.__defaults__ or ())
        values += (owner.__kwdefaults__ or {}).values()
        for cell in owner.__closure__ or ():
            try:
                values.append(cell.cell_contents)
            except ValueError:  # the variable is unassigned
                pass
        return values
    return list(get_attributes(owner).values())


def find_generators(kinds: Set[type]) -> List[Any]:
    """Returns the generators that the loaded modules can reach by name.

    It omits those in a list or in a dictionary of several generators, which
    tasks index to get separate, reproducible streams.
    """
    pending: List[Any] = []
    for module in list(sys.modules.values()):
        values = list(get_attributes(module).values())
        pending += values if is_user_module(module) else [
            value for value in values if type(value) in kinds]
    visited: Dict[int, Any] = {}
    while pending:
        value = pending.pop()
        if id(value) in visited or issubclass(type(value), types.ModuleType):
            continue
        visited[id(value)] = value
        if type(value) is dict:
            found = [item for item in value.values() if type(item) in kinds]
            pending += found if len(found) == 1 else []
        elif type(value) not in kinds:
            pending += list_named_values(value)
    return [value for value in visited.values() if type(value) in kinds]


def reseed_generator(generator: Any,
                     derive_seed: Callable[[Callable[[], int]], int]) -> None:
    if hasattr(generator, "getrandbits"):
        generator.seed(derive_seed(lambda: int(generator.getrandbits(64))))
    elif hasattr(generator, "manual_seed"):
        generator.manual_seed(derive_seed(generator.initial_seed))
    elif hasattr(generator, "random_raw"):
        generator.state = type(generator)(
            derive_seed(lambda: int(generator.random_raw()))).state
    elif hasattr(generator, "_bit_generator"):
        reseed_generator(generator._bit_generator, derive_seed)
        if hasattr(generator, "set_state"):  # discards a cached normal variate
            generator.set_state(generator._bit_generator.state)
    else:  # a RandomState before numpy 1.17
        generator.seed(divmod(derive_seed(
            lambda: int.from_bytes(generator.bytes(8), "little")), 2 ** 32))


def reseed_generators(task: Optional[int] = None) -> None:
    """Reseeds the generators that exist once the job's file has loaded.

    A seed at the top of that file would give every process the same numbers.
    With `task`, the new seeds follow from the old state and so are
    repeatable; without it, they come from the operating system.
    """
    def derive_seed(draw: Callable[[], int]) -> int:
        if task is None:
            return int.from_bytes(os.urandom(8), "little")
        return (draw() + task) % (1 << 64)

    kinds = {getattr(sys.modules[module], name)
             for module, name in GENERATOR_TYPES
             if hasattr(sys.modules.get(module), name)}
    if not kinds:
        return
    bit_generator: Any = getattr(sys.modules.get("numpy.random"),
                                 "BitGenerator", None)
    kinds.update(bit_generator.__subclasses__() if bit_generator else ())
    for generator in find_generators(kinds):
        reseed_generator(generator, derive_seed)
    torch: Any = sys.modules.get("torch")
    if torch:  # for the generators of the GPUs
        torch.manual_seed(torch.initial_seed())
