import random
from concurrent.futures import Executor

DARTS = 100000


def hits(seed: int) -> int:
    draw = random.Random(seed).random
    return sum(draw() ** 2 + draw() ** 2 < 1 for _ in range(DARTS))


def main(pool: Executor, rounds: int) -> float:
    """Estimates pi, with each round of darts thrown on a worker."""
    return 4 * sum(pool.map(hits, range(rounds))) / (rounds * DARTS)
