// Is down whenever the reading is 0%, even with some charge left.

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
        (u64::from(self.charge) * 100 / u64::from(self.capacity)) as u32
    }

    fn is_down(&self) -> bool {
        self.percent() == 0
    }
}
