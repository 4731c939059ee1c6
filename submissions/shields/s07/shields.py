class Shields:
    def __init__(self, capacity):
        self.capacity = capacity
        self.charge = capacity

    def hit(self, damage):
        self.charge = max(self.charge - damage, 0)

    def recharge(self, amount):
        self.charge = min(self.charge + amount, self.capacity)

    def percent(self):
        return self.charge * 100 // self.capacity

    def isdown(self):
        return self.charge == 0
