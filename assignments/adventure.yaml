# After assignment 4 of the University of Waterloo's CS115. The words are ours.
title: Structures for a Video Game
dateline: Stardate 55207.4 · UES Magnanimous, recreation deck
briefing: |
  The crew's favourite game has lost its rules: the hero cannot walk, mend a sword or open a
  chest. I still have the artwork. Morale is falling by the hour, and I would like your help.
task:
  racket: |
    Hand in one Beginning Student file for each question. Each stands alone†, so copy in what it
    needs. A `(make-posn x y)` holds integers†.

    ```racket
    (define-struct health (maximum current))          ; naturals, with current <= maximum
    (define-struct weapon (strike-damage durability)) ; a natural above 0, and a Health
    (define-struct hero (sword life rupee-total))     ; a Weapon, a Health and a natural
    (define-struct enemy (sword life))                ; a Weapon and a Health
    (define-struct chest (removed? contents))         ; a Boolean, and rupees or a new Weapon
    ```

    Each function's basic tests are the examples that you were given†. Until they pass, the
    function's other tests score 0. Test data always meets the assumptions stated here.

    † Our own choice, where the original assignment is silent.
  python: |
    Hand in one file for each question. Each stands alone†, so copy in what it needs.

    A `Posn(x, y)` holds integers†. A `Health(maximum, current)` holds naturals, with `current`
    at most `maximum`. A `Weapon(strike_damage, durability)` has a damage above 0 and a `Health`.
    A `Hero(sword, life, rupee_total)` and an `Enemy(sword, life)` each have a `Weapon` and a
    `Health`. A `Chest(is_removed, contents)` holds rupees (a natural) or a new `Weapon`.

    Each function's basic tests are the examples that you were given†. Until they pass, the
    function's other tests score 0. Test data always meets the assumptions stated here.

    † Our own choice, where the original assignment is silent.
debrief: |
  The game is running again. Ensign Obuya has already lost to the first enemy eleven times, and
  reports that morale is restored.
languages: [racket, python]
lists: lists/cs115.yaml
interface: |
  class Posn:
      x: int
      y: int

  class Health:
      maximum: Nat
      current: Nat
      requires(current <= maximum)

  class Weapon:
      strike_damage: Nat
      durability: Health
      requires(strike_damage > 0)

  class Hero:
      sword: Weapon
      life: Health
      rupee_total: Nat

  class Enemy:
      sword: Weapon
      life: Health

  class Chest:
      is_removed: bool
      contents: Nat | Weapon
      requires(isinstance(contents, int) or contents.durability.current == contents.durability.maximum)

  def path_length(a: Posn, b: Posn, c: Posn) -> float: ...
  def shortest_path_length(a: Posn, b: Posn, c: Posn) -> float: ...
  def total_damage(weapon: Weapon) -> Nat: ...
  def repair_sword(weapon: Weapon) -> Weapon: ...
  def repair_and_wield_sword(hero: Hero, weapon: Weapon) -> Hero: ...
  def open_chest(hero: Hero, chest: Chest) -> Hero: ...
  def battle(hero: Hero, enemy: Enemy) -> Hero: ...
constants: |
  full = Health(100, 100)
  broadsword = Weapon(5, Health(10, 10))
  claymore = Weapon(52, Health(100, 100))
  novice = Hero(broadsword, full, 0)
  knight = Hero(claymore, full, 0)
objectives:
  - id: basic_path_length
    title: Basic tests of the length of a path
    file: a4q1
    points: 0
    examples: |
      (check-expect (path-length (make-posn 0 0) (make-posn 1 0) (make-posn 2 0)) 2)
  - id: path_length
    title: The length of a path through three points
    task: The straight-line distance from the first point to the second, and on to the third.
    file: a4q1
    needs: [basic_path_length]
    within: 0.001
    examples: |
      path_length(Posn(0, 0), Posn(3, 4), Posn(3, 0)) == 9
      (check-within (path-length (make-posn 0 0) (make-posn 1 1) (make-posn 2 0)) 2.828 0.001)
    hidden: |
      path_length(Posn(-2, 5), Posn(4, -3), Posn(4, -3))
    explore: [path_length]

  - id: basic_shortest_path_length
    title: Basic tests of the shortest path
    file: a4q1
    points: 0
    examples: |
      (check-expect (shortest-path-length (make-posn 2 0) (make-posn 0 0) (make-posn 1 0)) 2)
  - id: shortest_path_length
    title: The shortest path through three points
    task: |
      The shortest path that visits all three points, in any order, and need not return.
      Use your function for the length of a path, and `min`.
    file: a4q1
    needs: [basic_shortest_path_length]
    within: 0.001
    examples: |
      shortest_path_length(Posn(0, 0), Posn(0, 3), Posn(0, 7)) == 7
      shortest_path_length(Posn(0, 3), Posn(0, 0), Posn(0, 7)) == 7
    hidden: |
      shortest_path_length(Posn(1, 1), Posn(9, -4), Posn(-3, 2))
    explore: [shortest_path_length]

  - id: basic_total_damage
    title: Basic tests of total damage
    file: a4q2
    points: 0
    examples: |
      total_damage(Weapon(5, Health(10, 5))) == 25
  - id: total_damage
    title: The damage that a weapon has left in it
    task: Its strike damage times its current durability.
    file: a4q2
    needs: [basic_total_damage]
    examples: |
      total_damage(Weapon(7, Health(10, 2))) == 14
      total_damage(Weapon(7, Health(10, 0))) == 0
    explore: [total_damage]

  - id: basic_repair_sword
    title: Basic tests of repairing
    file: a4q2
    points: 0
    examples: |
      repair_sword(Weapon(5, Health(10, 5))) == broadsword
  - id: repair_sword
    title: Repairing a sword
    task: A copy of the weapon, with its current durability back at the maximum.
    file: a4q2
    needs: [basic_repair_sword]
    examples: |
      repair_sword(Weapon(3, Health(8, 0))) == Weapon(3, Health(8, 8))
      worn = Weapon(3, Health(8, 1)); repair_sword(worn); worn == Weapon(3, Health(8, 1))
    explore: [repair_sword]

  - id: basic_repair_and_wield_sword
    title: Basic tests of wielding
    file: a4q2
    points: 0
    examples: |
      repair_and_wield_sword(novice, Weapon(52, Health(100, 50))) == knight
  - id: repair_and_wield_sword
    title: Repairing and wielding a sword
    task: A copy of the hero, holding the given weapon, repaired.
    file: a4q2
    needs: [basic_repair_and_wield_sword]
    examples: |
      repair_and_wield_sword(Hero(claymore, Health(100, 40), 7), Weapon(5, Health(10, 1)))
      hero = novice; repair_and_wield_sword(hero, claymore); hero == novice
    explore: [repair_and_wield_sword]

  - id: basic_open_chest
    title: Basic tests of opening a chest
    file: a4q3
    points: 0
    examples: |
      open_chest(novice, Chest(False, 300)) == Hero(broadsword, full, 300)
      open_chest(novice, Chest(True, 300)) == novice
      open_chest(novice, Chest(False, claymore)) == knight
      open_chest(knight, Chest(False, broadsword)) == knight
  - id: open_chest
    title: Opening a chest
    task: |
      The hero after opening it. A chest whose contents were removed changes nothing. Rupees are
      added to the hero's. A sword is taken only if its total damage is strictly greater.
    hint: A worn sword with a heavy strike can have less damage left in it than a new, light one.
    file: a4q3
    points: 2
    needs: [basic_open_chest]
    examples: |
      open_chest(Hero(broadsword, Health(100, 60), 20), Chest(False, 5))
      open_chest(novice, Chest(True, claymore))
    hidden: |
      open_chest(novice, Chest(False, Weapon(10, Health(5, 5))))
      open_chest(Hero(Weapon(20, Health(50, 2)), Health(90, 30), 4), Chest(False, broadsword))
    explore: [open_chest]

  - id: basic_battle
    title: Basic tests of a battle
    file: a4q4
    points: 0
    bonus: true
    examples: |
      battle(knight, Enemy(broadsword, full)) == Hero(Weapon(52, Health(100, 98)), Health(100, 95), 0)
      battle(novice, Enemy(claymore, full)) == Hero(Weapon(5, Health(10, 8)), Health(100, 0), 0)
      battle(novice, Enemy(broadsword, full)) == Hero(Weapon(5, Health(10, 0)), Health(100, 50), 0)
  - id: battle
    title: A battle
    task: |
      The hero after the battle. Both start alive†, with a current durability of at most 100†.
      The hero strikes first, and turns alternate. A strike takes its damage from the other's
      life, to 0 at the least, and 1 from the sword. A broken sword does not strike, but the
      other fights on. The battle ends at once when a life is 0 or both swords are broken.
      This question's points for style need its basic tests too.
    file: a4q4
    bonus: true
    needs: [basic_battle]
    examples: |
      battle(Hero(Weapon(5, Health(10, 0)), full, 3), Enemy(broadsword, full))
    hidden: |
      battle(novice, Enemy(Weapon(9, Health(4, 1)), Health(30, 30)))
    # These limits are ours. In the interface, a student's contract would have to state them.
    explore:
      - |
        requires(hero.life.current > 0 and enemy.life.current > 0)
        requires(hero.sword.durability.current <= 100 and enemy.sword.durability.current <= 100)
        battle(hero, enemy)

  - id: uses_path_length
    title: The shortest path is built from the length of a path
    file: a4q1
    points: 0.5
    uses: {shortest_path_length: [path_length, min]}

  - id: constructs_a4q1
    title: Question 1 keeps to modules 1 to 4
    file: a4q1
    <<: &constructs
      task: |
        Save the file in Beginning Student, and use only what modules 1 to 4 teach†: arithmetic,
        comparisons, booleans, strings, symbols, type predicates, `cond`, definitions, structures
        and the `check-` forms. No lists, and no `if`. Recursion is fine.
      languages: [racket]
      points: 0.5
      level: beginner
      allow: $module4
  - {id: constructs_a4q2, title: Question 2 keeps to modules 1 to 4, file: a4q2, <<: *constructs}
  - {id: constructs_a4q3, title: Question 3 keeps to modules 1 to 4, file: a4q3, <<: *constructs}
  - id: constructs_a4q4
    title: Question 4 keeps to modules 1 to 4
    file: a4q4
    bonus: true
    needs: [basic_battle]
    <<: *constructs

  - id: recipe_a4q1
    title: The design recipe in question 1
    file: a4q1
    <<: &recipe
      task:
        racket: |
          Give each function, helpers too, a purpose in your own words that names each parameter,
          a contract with any requirements, and an example. Add tests of those that I ask for.
          Use constants and helpers where they help. A marker judges that, and your own words†.
        python: |
          Give each function, helpers too, a docstring in your own words that names each
          parameter, annotations for its parameters and result, and an assert or a doctest.
          Use constants and helpers where they help. A marker judges that, and your own words†.
      points: 0.5
      recipe: all
      # A marker's items move the automatic score, so no total waits for one.
      rubric:
        - {id: own_words, text: A purpose is copied from the task, points: -0.25, advice: copied_purpose}
        - {id: constants, text: A number wants a name, points: -0.1, advice: repeated_number}
        - {id: helpers, text: Repeated code wants a helper, points: -0.1, advice: repeated_code}
  - {id: recipe_a4q2, title: The design recipe in question 2, file: a4q2, <<: *recipe}
  - {id: recipe_a4q3, title: The design recipe in question 3, file: a4q3, <<: *recipe}
  - id: recipe_a4q4
    title: The design recipe in question 4
    file: a4q4
    bonus: true
    needs: [basic_battle]
    <<: *recipe
