# Divides before it multiplies, so that a float's error costs one percent now and then.
# Hint: 29 / 100 * 100 is a hair under 29. Whole numbers have no such error.
class Shields:
    """A generator that remembers its charge."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.charge = capacity

    def hit(self, damage: int) -> None:
        self.charge = max(self.charge - damage, 0)

    def recharge(self, amount: int) -> None:
        self.charge = min(self.charge + amount, self.capacity)

    def percent(self) -> int:
        return int(self.charge / self.capacity * 100)

    def is_down(self) -> bool:
        return self.charge == 0
