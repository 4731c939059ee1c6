//! Counts what has been lost, rather than what is left.
#![deny(warnings)]

type Energy = u64;

#[derive(Debug, Default)]
pub struct Shields {
    most: Energy,
    lost: Energy,
}

impl Shields {
    pub fn new(most: Energy) -> Self {
        Self { most, ..Default::default() }
    }

    pub fn hit(&mut self, damage: Energy) {
        self.lost = std::cmp::min(self.lost + damage, self.most);
    }

    pub fn recharge(&mut self, amount: Energy) {
        self.lost = if amount > self.lost { 0 } else { self.lost - amount };
    }

    pub fn percent(&self) -> Energy {
        (self.most - self.lost) * 100 / self.most
    }

    pub fn is_down(&self) -> bool {
        self.lost == self.most
    }
}
