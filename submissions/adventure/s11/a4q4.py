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
class Enemy:
    sword: Weapon
    life: Health


def battle(hero: Hero, enemy: Enemy) -> Hero:
    """The hero after fighting enemy to the end. Requires that both start alive."""
    life, strikes = hero.life.current, hero.sword.durability.current
    enemy_life, enemy_strikes = enemy.life.current, enemy.sword.durability.current
    while life > 0 and enemy_life > 0 and strikes + enemy_strikes > 0:
        if strikes > 0:
            enemy_life -= hero.sword.strike_damage
            strikes -= 1
        if enemy_life > 0 and enemy_strikes > 0:
            life = max(life - enemy.sword.strike_damage, 0)
            enemy_strikes -= 1
    sword = Weapon(hero.sword.strike_damage, Health(hero.sword.durability.maximum, strikes))
    return Hero(sword, Health(hero.life.maximum, life), hero.rupee_total)


DAGGER = Weapon(2, Health(1, 1))
SPENT = Hero(Weapon(2, Health(1, 0)), Health(9, 7), 0)
assert battle(Hero(DAGGER, Health(9, 9), 0), Enemy(DAGGER, Health(9, 9))) == SPENT
