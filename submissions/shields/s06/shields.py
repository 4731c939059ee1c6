class Shields:
    def __init__(self, capacity):
        self.capacity = capacity
        self.charge = capacity

    def hit(self, damage):
        self.charge = self.charge - damage

    def recharge(self, amount):
        self.charge = self.charge + amount

    def percent(self):
        return self.charge * 100 // self.capacity

    def is_down(self):
        return self.charge == 0
