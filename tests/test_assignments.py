"""The three shipped assignments: their references, named faults and invented students."""

import runpy
import shutil

import pytest
from support import ROOT, archie, grade_class, lost, outcomes, write

from grader.spec.load import load_spec

pytestmark = pytest.mark.slow

NAMES = ["shields", "adventure", "reversi"]
SHIELDS = {"starts_full", "hits_add_up", "never_below_zero", "never_above_capacity", "rounds_down"}
BATTLE_STYLE = {"constructs_a4q4", "recipe_a4q4"}
FLIPS = {"count_flips_help", "count_flips_one", "count_flips_all"}


def gated(*functions):
    return {id for function in functions for id in (function, f"basic_{function}")}


# What each named fault loses of the objectives that have cases, in every language that has it.
FAULTS = {
    "shields": {
        "forgets_hits": {"hits_add_up"},
        "goes_below_zero": {"never_below_zero"},
        "overcharges": {"never_above_capacity"},
        "rounds_to_nearest": {"rounds_down"},
        "reads_a_float": {"rounds_down"},
        "divides_first": {"rounds_down"},
        "down_at_zero_percent": {"never_below_zero"},
    },
    "adventure": {
        "counts_blocks": {"path_length", "shortest_path_length"},
        "misses_an_order": {"shortest_path_length"},
        "squares_the_damage": {"total_damage"},
        "drops_rupees": {"repair_and_wield_sword"},
        "takes_an_equal_sword": {"open_chest"},
        "replaces_rupees": {"open_chest"},
        "stops_at_one_broken_sword": {"battle"},
    },
    "reversi": {
        "empty_square": {"count_flips_help"},
        "own_piece": {"count_flips_help"},
        "opposing_piece": {"count_flips_help"},
        "skips_diagonals": {"count_flips_all"},
        "starts_at_the_square_played": {"count_flips_one", "count_flips_all"},
    },
}

# What each sample student loses of those objectives.
STUDENTS = {
    "shields": {
        "s01": set(),
        "s02": set(),
        "s03": set(),
        "s04": {"hits_add_up"},
        "s05": {"rounds_down"},
        "s06": {"never_below_zero", "never_above_capacity"},
        "s07": {"never_below_zero"},
        "s08": SHIELDS,
        "s09": {"never_below_zero"},
        "s10": SHIELDS,
        "s11": SHIELDS,
        "r01": set(),
        "r02": set(),
        "r03": {"never_below_zero"},
        "r04": {"never_below_zero"},
        "r05": SHIELDS,
        "r06": {"never_below_zero"},
    },
    "adventure": {
        "s01": set(),
        "s02": gated("battle"),
        "s03": {"open_chest"},
        "s04": {"shortest_path_length", "repair_and_wield_sword"},
        "s05": gated("open_chest", "battle"),
        "s06": gated("total_damage", "repair_sword", "repair_and_wield_sword"),
        "s07": gated("total_damage"),
        "s08": gated("battle"),
        "s09": {"repair_sword"},
        "s10": {"open_chest", "battle"},
        "r01": set(),
        "r02": {"open_chest", *gated("battle")},
        "r03": gated("repair_and_wield_sword", "battle"),
        "r04": gated("battle", "path_length", "shortest_path_length"),
        "r05": set(),
        "s11": set(),
    },
    "reversi": {
        "s01": set(),
        "s02": set(),
        "s03": {"count_flips_help"},
        "s04": {"count_flips_all"},
        "s05": {"count_flips_one", "count_flips_all"},
        "s06": FLIPS,
        "s07": FLIPS,
        "s08": FLIPS,
        "s09": {"count_flips_all"},
        "s10": set(),
        "r01": set(),
        "r02": {"count_flips_help"},
        "r03": {"count_flips_all"},
        "r04": {"count_flips_all"},
        "r05": set(),
        "s11": set(),
        "s12": set(),
    },
}

# What they lose of the course's rules, the recipe and their own examples. The others lose none.
REVIEWED = {
    "shields": {},
    "adventure": {
        "s02": {"recipe_a4q4"},
        "s05": {"recipe_a4q3", "recipe_a4q4"},
        "s06": {"recipe_a4q2"},
        "s08": {"recipe_a4q4"},
        "s11": {"uses_path_length", "recipe_a4q2"},
        "r02": BATTLE_STYLE,
        "r03": BATTLE_STYLE,
        "r04": {"uses_path_length", "constructs_a4q1", "recipe_a4q1", *BATTLE_STYLE},
        "r05": {"uses_path_length", "constructs_a4q2", "constructs_a4q3", "recipe_a4q3"},
    },
    "reversi": {
        "s03": {"wrappers", "own_examples"},
        "s09": {"wrappers"},
        "s11": {"own_examples"},
        "s12": {"wrappers", "own_examples"},
        "r02": {"wrappers", "own_examples"},
        "r05": {"wrappers", "own_examples"},
    },
}


def spec_path(name):
    return ROOT / "assignments" / f"{name}.yaml"


@pytest.fixture(scope="module", params=NAMES)
def graded(request, tmp_path_factory):
    """An assignment's name, its spec, and the results of its class with its faults among them."""
    name, folder = request.param, tmp_path_factory.mktemp(request.param)
    spec = load_spec(spec_path(name))
    shutil.copytree(ROOT / "submissions" / name, folder / "class")
    for fault in spec.faults:
        student = folder / "class" / f"{fault.language}.{fault.name}"
        student.mkdir()
        for file, source in (spec.references[fault.language] | {fault.file: fault.source}).items():
            (student / file).write_bytes(source)
    return name, spec, grade_class(spec_path(name), folder / "class", folder / "out")


def wrong(spec, result):
    with_cases = {o.id for o in spec.objectives if o.examples or o.hidden or o.explore}
    return lost(result) & with_cases


def test_each_named_fault_loses_what_describes_it(graded):
    name, spec, results = graded
    found = {
        (f.language, f.name): wrong(spec, results[f"{f.language}.{f.name}"]) for f in spec.faults
    }
    assert found == {key: FAULTS[name][key[1]] for key in found}
    assert {fault for _, fault in found} == FAULTS[name].keys()
    assert {language for language, _ in found} == set(spec.languages)
    assert all(fault.description for fault in spec.faults)


def test_each_sample_student_loses_what_they_should(graded):
    name, spec, results = graded
    found = {id: wrong(spec, result) for id, result in results.items() if "." not in id}
    assert found == STUDENTS[name]


def test_each_sample_student_keeps_or_breaks_the_rules(graded):
    name, spec, results = graded
    found = {id: lost(r) - wrong(spec, r) for id, r in results.items() if "." not in id}
    assert {id: ids for id, ids in found.items() if ids} == REVIEWED[name]


def test_the_bonus_question_pays_for_a_battle_and_not_for_our_own_limits(tmp_path):
    solution = (ROOT / "reference/adventure/a4q4.rkt").read_text(encoding="utf-8")
    ours = ";; requires: hero and enemy are alive, and each sword has at most 100 strikes left\n"
    assert ours in solution
    idle = """
        #lang htdp/bsl
        ;; (battle h e) produces h after a fight with e.
        ;; battle: Hero Enemy -> Hero
        (check-expect (battle 1 2) 1)
        (define (battle h e) h)
        (check-expect (battle 2 1) 2)
    """
    write(
        tmp_path / "class", {"handout/a4q4.rkt": solution.replace(ours, ""), "idle/a4q4.rkt": idle}
    )
    results = grade_class(spec_path("adventure"), tmp_path / "class", tmp_path / "out")
    assert results["handout"]["score"] == 2
    assert results["idle"]["score"] == 0
    assert {outcomes(results["idle"])[id] for id in BATTLE_STYLE} == {"gated"}


def test_every_reference_meets_every_objective():
    said = archie("verify", *map(spec_path, NAMES), status=0).stdout
    for name in NAMES:
        for language in load_spec(spec_path(name)).languages:
            assert f"{name}.yaml: the {language} reference meets" in said


def test_shields_has_exactly_its_five_objectives():
    assert {objective.id for objective in load_spec(spec_path("shields")).objectives} == SHIELDS


def test_the_reversi_reference_gives_the_othello_counts():
    names = runpy.run_path(str(ROOT / "reference/reversi/reversi.py"))
    posn, piece = names["Posn"], names["Piece"]
    counts = [0] * 6

    def play(teams, player, depth):
        board = [piece(team, posn(*square)) for square, team in teams.items()]
        near = {(x + d.x, y + d.y) for x, y in teams for d in names["DIRECTIONS"]} - teams.keys()
        for x, y in (square for square in near if min(square) >= 0 and max(square) <= 7):
            if not names["count_flips_all"](board, player, posn(x, y)):
                continue
            counts[depth] += 1
            if depth + 1 < len(counts):
                after = {**teams, (x, y): player}
                for d in names["DIRECTIONS"]:
                    for n in range(1, names["count_flips_one"](board, player, posn(x, y), d) + 1):
                        after[x + n * d.x, y + n * d.y] = player
                play(after, "red" if player == "blue" else "blue", depth + 1)

    play({(3, 3): "red", (4, 4): "red", (3, 4): "blue", (4, 3): "blue"}, "blue", 0)
    assert counts == [4, 12, 56, 244, 1396, 8200]


def test_the_demos_desk_has_a_suggestion(tmp_path):
    shutil.copytree(ROOT / "submissions/adventure/s02", tmp_path / "class/s02")
    results = grade_class(spec_path("adventure"), tmp_path / "class", tmp_path / "out")
    assert [note["kind"] for note in results["s02"]["advice"]] == ["copied_purpose"]
