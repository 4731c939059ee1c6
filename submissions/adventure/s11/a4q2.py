from dataclasses import dataclass


@dataclass
class Health:
    maximum: int
    current: int


@dataclass
class Weapon:
    strike_damage: int
    durability: Health


@dataclass
class Hero:
    sword: Weapon
    life: Health
    rupee_total: int


def total_damage(weapon: Weapon) -> int:
    """The damage that weapon can still deal before it breaks."""
    return weapon.strike_damage * weapon.durability.current


def repair_sword(weapon: Weapon) -> Weapon:
    maximum = weapon.durability.maximum
    return Weapon(weapon.strike_damage, Health(maximum, maximum))


def repair_and_wield_sword(hero: Hero, weapon: Weapon) -> Hero:
    """A copy of hero who holds weapon, repaired."""
    return Hero(repair_sword(weapon), hero.life, hero.rupee_total)


WORN = Weapon(5, Health(10, 5))
NEW = Weapon(5, Health(10, 10))
assert total_damage(WORN) == 25
assert repair_sword(WORN) == NEW
assert repair_and_wield_sword(Hero(WORN, Health(9, 9), 0), WORN) == Hero(NEW, Health(9, 9), 0)
