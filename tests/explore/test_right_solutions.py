"""Invented right solutions to the adventure, unlike its reference and its sample students."""

from support import ROOT, grade_class, lost, write

from grader.spec.load import load_spec

RECORDS = {
    "Posn": "x y",
    "Health": "maximum current",
    "Weapon": "strike_damage durability",
    "Hero": "sword life rupee_total",
    "Enemy": "sword life",
    "Chest": "is_removed contents",
}
RECURSIVE = f"""
from collections import namedtuple
from itertools import permutations
globals().update({{name: namedtuple(name, fields) for name, fields in {RECORDS}.items()}})

def path_length(a, b, c):
    return abs(complex(*a) - complex(*b)) + abs(complex(*b) - complex(*c))
def shortest_path_length(*points):
    return min(path_length(*order) for order in permutations(points))
def total_damage(weapon):
    return sum([weapon.strike_damage] * weapon.durability.current)
def repair_sword(weapon):
    return weapon._replace(durability=Health(*weapon.durability[:1] * 2))
def repair_and_wield_sword(hero, weapon):
    return hero._replace(sword=repair_sword(weapon))
def open_chest(hero, chest):
    found = 0 if chest.is_removed else chest.contents
    if isinstance(found, Weapon):
        return hero._replace(sword=max(hero.sword, found, key=total_damage))
    return hero._replace(rupee_total=hero.rupee_total + found)
def less(health, loss):
    return Health(health.maximum, max(0, health.current - loss))
def strike(one, other):
    damage, durability = one.sword
    if not (durability.current and one.life.current):
        return one, other
    worn = Weapon(damage, less(durability, 1))
    return one._replace(sword=worn), other._replace(life=less(other.life, damage))
def battle(hero, enemy):
    after = strike(*strike(hero, enemy)[::-1])[::-1]
    is_over = after == (hero, enemy) or not all(each.life.current for each in after)
    return after[0] if is_over else battle(*after)
"""
BY_FORMULA = f"""
from dataclasses import make_dataclass
globals().update({{name: make_dataclass(name, f.split()) for name, f in {RECORDS}.items()}})

def leg(p, q):
    return ((p.x - q.x) ** 2 + (p.y - q.y) ** 2) ** 0.5
def path_length(a, b, c):
    return leg(a, b) + leg(b, c)
def shortest_path_length(a, b, c):
    return sum(sorted([leg(a, b), leg(b, c), leg(a, c)])[:2])
def total_damage(weapon):
    return weapon.durability.current * weapon.strike_damage
def repair_sword(weapon):
    most = weapon.durability.maximum
    return Weapon(weapon.strike_damage, Health(most, most))
def repair_and_wield_sword(hero, weapon):
    return Hero(repair_sword(weapon), hero.life, hero.rupee_total)
def open_chest(hero, chest):
    if not chest.is_removed and type(chest.contents) is int:
        return Hero(hero.sword, hero.life, chest.contents + hero.rupee_total)
    if chest.is_removed or total_damage(hero.sword) >= total_damage(chest.contents):
        return hero
    return Hero(chest.contents, hero.life, hero.rupee_total)
def rounds_to_win(one, other):
    needed = -(-other.life.current // one.sword.strike_damage)
    return needed if needed <= one.sword.durability.current else 1000
def battle(hero, enemy):
    win, loss = rounds_to_win(hero, enemy), rounds_to_win(enemy, hero)
    given = min(win, loss, hero.sword.durability.current)
    taken = min(win - 1, loss, enemy.sword.durability.current)
    left = Health(hero.sword.durability.maximum, hero.sword.durability.current - given)
    life = Health(hero.life.maximum, max(0, hero.life.current - taken * enemy.sword.strike_damage))
    return Hero(Weapon(hero.sword.strike_damage, left), life, hero.rupee_total)
"""


def test_they_pass_every_case(tmp_path):
    path = ROOT / "assignments/adventure.yaml"
    for student, source in {"recursive": RECURSIVE, "by_formula": BY_FORMULA}.items():
        write(tmp_path / "class" / student, {f"a4q{n}.py": source for n in range(1, 5)})
    results = grade_class(path, tmp_path / "class", tmp_path / "out")
    explored = {objective.id for objective in load_spec(path).objectives if objective.explore}
    assert [lost(result) & explored for result in results.values()] == [set(), set()]
