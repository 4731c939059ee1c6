// Takes each hit from the capacity, so only the last one counts.
// Hint: Should a hit start from the capacity, or from the charge that is left?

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
        self.charge = self.capacity.saturating_sub(damage);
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
