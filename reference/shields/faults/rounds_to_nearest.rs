// Rounds the reading to the nearest whole number, instead of down.

/// A generator that remembers its charge.
struct Shields {
    capacity: u32,
    charge: u32,
}

impl Shields {
    fn new(capacity: u32) -> Shields {
        Shields { capacity, charge: capacity }
    }

    fn hit(&mut self, damage: u32) {
        self.charge = self.charge.saturating_sub(damage);
    }

    fn recharge(&mut self, amount: u32) {
        self.charge = self.charge.saturating_add(amount).min(self.capacity);
    }

    fn percent(&self) -> u32 {
        (self.charge as f64 * 100.0 / self.capacity as f64).round() as u32
    }

    fn is_down(&self) -> bool {
        self.charge == 0
    }
}
