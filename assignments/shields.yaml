title: The Shield Generator
dateline: Stardate 55143.0 · UES Magnanimous
briefing: |
  We have taken ninety hits, and my shield display says 98%. I would like to believe it.
  The generator forgets each hit as the next one lands.

  Chief T'Kala wants a generator that remembers, and she wants it before the ninety-first.
task:
  python: |
    In `shields.py`, write a class `Shields`.

    - `Shields(capacity)` starts fully charged.
    - `hit(damage)` lowers the charge, but not below 0.
    - `recharge(amount)` raises it, but not above the capacity.
    - `percent()` returns the charge as a percentage of the capacity: an `int`, rounded down.
    - `is_down()` is `True` only when no charge is left. A charge of 1 in 1000 reads 0%, and is up.

    Every number is whole and at most 1,000,000†, and a capacity is at least 1.

    † Our own choice, where the original mission is silent.
  rust: |
    In `shields.rs`, write a `struct Shields` with these functions in its `impl`.

    - `fn new(capacity: u32) -> Shields` starts fully charged.
    - `fn hit(&mut self, damage: u32)` lowers the charge, but not below 0.
    - `fn recharge(&mut self, amount: u32)` raises it, but not above the capacity.
    - `fn percent(&self) -> u32` returns the charge as a percentage of the capacity, rounded down.
    - `fn is_down(&self) -> bool` is `true` only when no charge is left. A charge of 1 in 1000
      reads 0%, and is up.

    Every number is at most 1,000,000†, and a capacity is at least 1. Keep your own `main` and
    tests if you like.

    † Our own choice, where the original mission is silent.
hint:
  python: |
    Commander Raghunathan stops at your console. "Keep the charge in the object, beside the
    capacity. For the reading, multiply before you divide: `charge * 100 // capacity`."
  rust: |
    Commander Raghunathan stops at your console. "Keep the charge in the struct, beside the
    capacity. For the reading, multiply before you divide: `charge * 100 / capacity`. And
    remember that a `u32` cannot go below zero, even for a moment."
debrief: |
  Ninety hits, and the shields read 10%. It is bad news, and I am delighted to have it right.
  After the recharge they read 100%, where the old generator would have promised us 140%.

  Chief T'Kala looked at your code for some time, and then nodded. I have logged the nod.
languages: [python, rust]
file: shields
interface: |
  class Shields:
      def __init__(self, capacity: u32):
          requires(1 <= capacity <= 1_000_000)
      def hit(self, damage: u32):
          requires(damage <= 1_000_000)
      def recharge(self, amount: u32):
          requires(amount <= 1_000_000)
      def percent(self) -> u32: ...
      def is_down(self) -> bool: ...
objectives:
  - id: starts_full
    title: New shields start full
    numbers: by_value
    examples: |
      Shields(100).percent() == 100
      Shields(250).percent() == 100
    explore:
      - Shields(capacity).percent()
  - id: hits_add_up
    title: Hits add up
    numbers: by_value
    examples: |
      s = Shields(100); s.hit(25); s.hit(25); s.percent() == 50
      s = Shields(100); for _ in range(90): s.hit(1); s.percent() == 10
    hidden: |
      a = Shields(400); b = Shields(200); a.hit(100); b.hit(100); a.hit(200); a.percent()
    # Here and below, the readings are whole quarters, so that rounding costs only `rounds_down`.
    explore:
      - |
        requires(first + second <= capacity and 4 * (first + second) % capacity == 0)
        s = Shields(capacity); s.hit(first); s.hit(second); s.percent()
  - id: never_below_zero
    title: The charge stops at zero, and only then are the shields down
    numbers: by_value
    examples: |
      s = Shields(100); s.hit(150); s.percent() == 0; s.is_down() == True
      s = Shields(100); s.hit(100); s.is_down() == True
      s = Shields(1000); s.hit(999); s.is_down() == False
      s = Shields(100); s.hit(150); s.recharge(50); s.percent() == 50; s.is_down() == False
    explore:
      - s = Shields(capacity); s.hit(damage); s.is_down()
      - |
        requires(amount <= capacity <= damage and 4 * amount % capacity == 0)
        s = Shields(capacity); s.hit(damage); s.percent(); s.recharge(amount); s.percent()
  - id: never_above_capacity
    title: A recharge stops at the capacity
    numbers: by_value
    examples: |
      s = Shields(100); s.hit(75); s.recharge(25); s.percent() == 50
      s = Shields(100); s.hit(10); s.recharge(50); s.percent() == 100
      s = Shields(200); s.recharge(80); s.hit(100); s.percent() == 50
    explore:
      - |
        requires(damage <= capacity and 4 * damage % capacity == 0)
        requires(amount >= damage or 4 * amount % capacity == 0)
        s = Shields(capacity); s.hit(damage); s.recharge(amount); s.percent()
  - id: rounds_down
    title: The reading drops any fraction
    examples: |
      s = Shields(3); s.hit(1); s.percent() == 66
      s = Shields(1000); s.hit(999); s.percent() == 0
    hidden: |
      s = Shields(7); s.hit(2); s.percent()
      s = Shields(100); s.hit(71); s.percent()
    explore:
      - requires(damage <= capacity); s = Shields(capacity); s.hit(damage); s.percent()
