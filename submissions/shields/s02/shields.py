class Shields:
    def __init__(self, capacity):
        self.most = capacity
        self.lost = 0

    def hit(self, damage):
        self.lost += damage
        if self.lost > self.most:
            self.lost = self.most

    def recharge(self, amount):
        self.lost -= amount
        if self.lost < 0:
            self.lost = 0

    def percent(self):
        return (self.most - self.lost) * 100 // self.most

    def is_down(self):
        return self.lost == self.most


shields = Shields(int(input("Capacity? ")))
