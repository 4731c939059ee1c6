# Rounds the reading to the nearest whole number, instead of down.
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
        return round(self.charge * 100 / self.capacity)

    def is_down(self) -> bool:
        return self.charge == 0
