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
        self.charge = (self.charge + amount).min(self.capacity);
    }

    fn percent(&self) -> u32 {
        self.charge * 100 / self.capacity
    }

    fn is_down(&self) -> bool {
        todo!()
    }
}

fn main() {
    let mut shields = Shields::new(100);
    for _ in 0..90 {
        shields.hit(1);
    }
    println!("Shields at {}%", shields.percent());
}
