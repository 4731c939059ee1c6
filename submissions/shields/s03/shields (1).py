from dataclasses import dataclass, field


@dataclass
class Shields:
    capacity: int
    charge: int = field(init=False)

    def __post_init__(self):
        self.charge = self.capacity

    def _set(self, charge):
        self.charge = sorted([0, charge, self.capacity])[1]

    def hit(self, damage):
        self._set(self.charge - damage)
        return self

    def recharge(self, amount):
        self._set(self.charge + amount)
        return self

    def percent(self):
        whole, _ = divmod(100 * self.charge, self.capacity)
        return whole

    def is_down(self):
        return not self.charge
