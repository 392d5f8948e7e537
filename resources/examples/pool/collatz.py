def steps(number: int) -> int:
    """How many steps the Collatz sequence takes from there to 1."""
    count = 0
    while number > 1:
        number = 3 * number + 1 if number % 2 else number // 2
        count += 1
    return count
