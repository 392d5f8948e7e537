"""Python's values as JSON, so that the desktop never has to unpickle."""
import json
import math
from typing import Any, Dict

MAX_JSON_LENGTH = 16 << 20
MAX_ELEMENTS = 1000000


def summarize_value(value: Any) -> Dict[str, str]:
    return {"type": type(value).__name__, "text": repr(value)[:2000]}


def make_serializable(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return [make_serializable(item) for item in value]
    if isinstance(value, dict) and all(isinstance(k, str) for k in value):
        return {key: make_serializable(item) for key, item in value.items()}
    is_numpy = type(value).__module__ == "numpy" and hasattr(value, "tolist")
    if is_numpy and value.size <= MAX_ELEMENTS and value.dtype.kind != "c":
        return make_serializable(value.tolist())
    return summarize_value(value)


def to_json(value: Any) -> str:
    try:
        text = json.dumps(make_serializable(value))
    except (RecursionError, ValueError):
        return json.dumps({"type": type(value).__name__, "text": "..."})
    return (text if len(text) <= MAX_JSON_LENGTH
            else json.dumps(summarize_value(value)))
