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


@dataclass
class Chest:
    is_removed: bool
    contents: int | Weapon


def total_damage(weapon: Weapon) -> int:
    """The damage that weapon can still deal before it breaks."""
    return weapon.strike_damage * weapon.durability.current


def open_chest(hero: Hero, chest: Chest) -> Hero:
    """The hero after taking from chest whatever is worth taking."""
    if chest.is_removed:
        return hero
    if isinstance(chest.contents, int):
        return Hero(hero.sword, hero.life, hero.rupee_total + chest.contents)
    if total_damage(chest.contents) > total_damage(hero.sword):
        return Hero(chest.contents, hero.life, hero.rupee_total)
    return hero


NOVICE = Hero(Weapon(5, Health(10, 10)), Health(100, 100), 0)
assert total_damage(NOVICE.sword) == 50
assert open_chest(NOVICE, Chest(True, 300)) == NOVICE
