# Lets the charge fall below zero.
# Hint: What should be left after a hit that is bigger than the charge?
class Shields:
    """A generator that remembers its charge."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.charge = capacity

    def hit(self, damage: int) -> None:
        self.charge = self.charge - damage

    def recharge(self, amount: int) -> None:
        self.charge = min(self.charge + amount, self.capacity)

    def percent(self) -> int:
        return self.charge * 100 // self.capacity

    def is_down(self) -> bool:
        return self.charge == 0
