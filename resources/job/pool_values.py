"""Reads what the tasks of a Batchdeck pool returned, from the file "values".

    import pool_values
    values = pool_values.load()  # a list, with None where a task has no result
"""
import os
import pickle
from typing import Any, List


def load() -> List[Any]:
    values: List[Any] = []
    with open(os.path.join(os.path.dirname(__file__), "values"), "rb") as file:
        # A line of "FIRST COUNT SIZE" starts each record. Later ones override.
        for line in iter(file.readline, b""):
            if not line.endswith(b"\n"):
                break
            first, count, size = map(int, line.split())
            record = file.read(size)
            if first == 0:
                values = (values + [None] * count)[:count]
            elif len(record) == size:
                values[first - 1:first - 1 + count] = (
                    pickle.loads(record) if size else [None] * count)
    return values
