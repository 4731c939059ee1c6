"""The program on which a warm server rehearses."""


class Counter:
    def __init__(self, start: int) -> None:
        self.count = start

    def add(self, amounts: list[int]) -> None:
        for amount in amounts:
            self.count = max(self.count + amount, 0)

    def is_over(self, limit: int) -> bool:
        return self.count > limit

    def left_to(self, limit: int) -> int:
        return limit - self.count
