"""Python's errors in a beginner's words. A kind's general sentence comes after its special ones,
so that wording which a later Python changes loses only some precision."""

from grader.languages.hints import first_meaning

_MEANINGS = (
    (r"^SyntaxError: .*but I run (3\.\d+)", r"This line may need a newer Python than my \1."),
    (r"^SyntaxError: expected ':'", "A line that opens a block must end with a colon."),
    (r"^SyntaxError: '(.)' was never closed", r"A \1 is opened here and never closed."),
    (r"^SyntaxError: (unmatched|closing paren)", "A closing bracket has no partner."),
    (r"^SyntaxError: unterminated", "A string starts here, and its closing quote is missing."),
    (r"^SyntaxError: .*'=='", "One = stores a value. To compare two values, write ==."),
    (r"^SyntaxError: .*forgot a comma", "Two values stand side by side with nothing between."),
    (r"^SyntaxError: Missing parentheses", "A call needs parentheses around its arguments."),
    (r"^SyntaxError: '(\w+)' (outside|not properly)", r"This \1 is not inside its block."),
    (r"^SyntaxError: invalid (non-printable )?char", "This character is not Python. Retype it."),
    (r"^SyntaxError", "Python cannot read this line. The slip may be on the line before."),
    (r"^IndentationError: expected", "After a colon, the next line must be indented further."),
    (r"^(Indentation|Tab)Error", "This line's indent does not match the lines around it."),
    (r"^UnboundLocalError: .*?'(\w+)'", r"\1 is used before this call has given it a value."),
    (r"^NameError: .*?'(\w+)'", r"Nothing called \1 has been defined at that point."),
    (r"^IndexError: pop from empty", "There was nothing left to pop."),
    (r"^IndexError", "There is no item at that index."),
    (r"^KeyError", "That key is not there."),
    (r"^ZeroDivisionError", "Something was divided by zero."),
    (r"^\w+Error: .*'NoneType'", "A value is None here, where something else is needed."),
    (r"^AttributeError: '(\w+)' object has no attribute '(\w+)'", r"This \1 has no \2."),
    (r"^TypeError: '(\w+)' object is not callable", r"This \1 is called as if it were a function."),
    (r"^TypeError: '(\w+)' object is not subscr", r"This \1 has no items to pick with [ ]."),
    (r"^TypeError: '(\w+)' object is not iterable", r"This \1 has no items to go through."),
    (r"^TypeError: '(\w+)' object does(n't| not) support item", r"A \1 cannot be changed."),
    (r"^TypeError: object of type '(\w+)' has no len", r"This \1 has no length."),
    (r"^TypeError: can only concatenate (\w+)", r"With +, a \1 joins only another \1."),
    (r"^TypeError: .*indices must be", "An index must be a whole number."),
    (r"^TypeError: .*cannot be interpreted as an integer", "A whole number is needed here."),
    (r"^TypeError: (unsupported operand|.* not supported between)", "These two types do not mix."),
    (r"^TypeError: .*(takes|missing|expected) .*argument", "The number of arguments does not fit."),
    (r"^ValueError: (invalid literal|could not convert)", "That text does not spell a number."),
    (r"^ValueError: .* not in (list|tuple)", r"The item that was asked for is not in the \1."),
    (r"^ValueError: .*empty", "That needs at least one item, and there were none."),
    (r"^ValueError: .*to unpack", "The names left of the = are not as many as the values."),
    (r"^RuntimeError: .*changed size", "It was changed while a loop was going through it."),
    (r"^\w+NotFoundError: .*(There is .* letters must match\.)", r"\1"),
    (r"^ModuleNotFoundError", "That module is not one of those that this assignment offers."),
    (r"^FileNotFoundError", "There is no such file where your program runs."),
    (r"^AssertionError", "One of your own asserts was false."),
)


def meaning(kind: str, message: str) -> str:
    return first_meaning(_MEANINGS, f"{kind}: {message}")
