# Is down whenever the reading is 0%, even with some charge left.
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
        return self.charge * 100 // self.capacity

    def is_down(self) -> bool:
        return self.percent() == 0
