title: The Shield Generator
file: shields
objectives:
  - title: Starts full
    examples: |
      Shields(100).percent() == 100
      Shields(250).percent() == 100
  - title: Hits add up
    examples: |
      s = Shields(100); s.hit(25); s.hit(25); s.percent() == 50
      s = Shields(100); for _ in range(90): s.hit(1); s.percent() == 10
  - title: Never below zero
    examples: |
      s = Shields(100); s.hit(150); s.percent() == 0; s.is_down() == True
      s = Shields(1000); s.hit(999); s.is_down() == False
      s = Shields(100); s.hit(150); s.recharge(50); s.percent() == 50
  - title: Never above capacity
    examples: |
      s = Shields(100); s.hit(75); s.recharge(25); s.percent() == 50
      s = Shields(100); s.hit(10); s.recharge(50); s.percent() == 100
      s = Shields(200); s.recharge(80); s.hit(100); s.percent() == 50
  - title: Rounds down
    examples: |
      s = Shields(3); s.hit(1); s.percent() == 66
      s = Shields(1000); s.hit(999); s.percent() == 0
