"""`explore`: cases made from the interface's types, with the reference's answers.

`items` takes each item of an objective's `explore` list through these steps:

1. `generators` draw inputs of the declared types, within the `bounds` and `preconditions` that
   `requires` states. Every choice comes from one seeded `random_source`.
2. One of the `case_templates` makes each input into a case.
3. `search` runs thousands of cases on the `instrumented` reference. Each run is one of the
   `attempts`, with the features that it showed.
4. `size_limits` drops the attempts that a right but plain solution might not survive.
5. `selection` keeps the few that a student's time is spent on.
6. `removable_steps` learns how a failing case can be shortened.

`spec_inputs` gathers what the spec itself offers the search. `spec_errors` and `advice` tell the
instructor why an item cannot be explored.

A comment that begins "Heuristic" names one, and says which bugs it is for. docs/explore.md lists
them all. Each random choice shifts all that follow it, so to add, drop or reorder one changes
every bank.
"""
