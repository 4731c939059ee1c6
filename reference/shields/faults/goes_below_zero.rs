// Subtracts a hit that is bigger than the charge, which a u32 cannot do.
// Hint: What should be left after a hit that is bigger than the charge?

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
        self.charge = self.charge - damage;
    }

    fn recharge(&mut self, amount: u32) {
        self.charge = self.charge.saturating_add(amount).min(self.capacity);
    }

    fn percent(&self) -> u32 {
        (u64::from(self.charge) * 100 / u64::from(self.capacity)) as u32
    }

    fn is_down(&self) -> bool {
        self.charge == 0
    }
}
