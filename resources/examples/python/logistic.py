"""The logistic map: where does a population end up, for each growth rate?"""
from typing import List


def settle(rate: float, start: float, steps: int) -> List[float]:
    """Returns the last four sizes."""
    sizes = [start]
    for _ in range(steps):
        sizes.append(rate * sizes[-1] * (1 - sizes[-1]))
    return [round(size, 4) for size in sizes[-4:]]
