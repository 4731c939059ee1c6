"""One spelling for loops that count. All of these come out as `for x in xs`, with `x` in the body:

for x in xs:                      for (int x : xs)
for i in range(len(xs)): xs[i]    for (int i = 0; i < xs.length; i++) xs[i]
for i, x in enumerate(xs):        for x in xs.iter()      for i in 0..xs.len() { xs[i] }
i = 0; while i < len(xs): xs[i]; i += 1
"""

from bisect import bisect_left

from grader.tools.similarity.tokens import NAME, TYPE, Token, bracket_partners, texts_at

# Without a parser, a loop's body is taken to be the tokens that follow it, up to this many.
_LONGEST_BODY = 300
_LONGEST_HEAD = 40
_LENGTH_MEMBERS = ("length", "size", "len", "Length", "Count")


def with_plain_loops(tokens: list[Token]) -> list[Token]:
    starts = [index for index, token in enumerate(tokens) if token.text in ("for", "while")]
    if not starts:
        return tokens
    rewriter = _LoopRewriter(tokens)
    for start in starts:
        rewriter.rewrite(start)
    return [token for slot in rewriter.slots for token in slot]


class _LoopRewriter:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._partners = bracket_partners(tokens)
        self._places: dict[str, list[int]] = {}
        for index, token in enumerate(tokens):
            self._places.setdefault(token.text, []).append(index)
        self.slots = [[token] for token in tokens]
        """What stands in the place of each token, so that no edit moves another."""

    def rewrite(self, start: int) -> None:
        texts = texts_at(self._tokens, start, 5)
        if texts[0] == "while":
            self._rewrite_while(start)
        elif texts[2:] == ["in", "range", "("]:
            self._rewrite_range(start)
        elif texts_at(self._tokens, start + 4, 3) == ["in", "enumerate", "("]:
            self._rewrite_enumerate(start)
        elif texts[2:3] == ["in"]:
            self._rewrite_braced_for(start)
        elif texts[1:2] == ["("]:
            self._rewrite_bracketed_for(start)

    def _closing(self, opening: int) -> int | None:
        closing = self._partners.get(opening)
        return closing if closing and closing - opening <= _LONGEST_HEAD else None

    def _find(self, texts: tuple[str, ...], start: int, end: int) -> int | None:
        end = min(end, len(self._tokens))
        return next((n for n in range(start, end) if self._tokens[n].text in texts), None)

    def _rewrite_range(self, start: int) -> None:
        if closing := self._closing(start + 4):
            limits = self._tokens[start + 5 : closing]
            if texts_at(limits, 0, 2) == ["0", ","]:
                limits = limits[2:]
            self._put_head(start, closing + 1, self._tokens[start + 1], limits)

    def _rewrite_enumerate(self, start: int) -> None:
        if closing := self._closing(start + 6):
            counter, item = self._tokens[start + 1], self._tokens[start + 3]
            for index in self._places_in_body(item.text, closing):
                line = self._tokens[index].line
                self._replace(index, index + 1, [Token(NAME, counter.text, line, NAME)])
            self._put_head(start, closing + 1, counter, self._tokens[start + 7 : closing])

    def _rewrite_braced_for(self, start: int) -> None:
        end = self._find((":", "{"), start, start + _LONGEST_HEAD)
        if not end or self._tokens[end].text != "{":
            return
        limits = self._tokens[start + 3 : end]
        match [token.text for token in limits]:
            case ["0", ".." | "..=", *_]:
                limits = limits[2:]
            case [_, ".." | "..=", *_]:
                limits = [limits[0], *limits[2:]]
            case [*_, ".", "iter" | "into_iter", "(", ")"]:
                limits = limits[:-4]
            case ["&", *_]:
                limits = limits[1:]
        self._put_head(start, end, self._tokens[start + 1], limits)

    def _rewrite_bracketed_for(self, start: int) -> None:
        tokens = self._tokens
        closing = self._closing(start + 1)
        separator = closing and self._find((";", ":"), start, closing)
        if not closing or not separator:
            return
        if tokens[separator].text == ":":
            limits = tokens[separator + 1 : closing]
            self._put_head(start, closing + 1, tokens[separator - 1], limits)
            return
        counter = tokens[separator + 1]
        equals = self._find(("=",), start, separator)
        step = self._find((";",), separator + 1, closing)
        if (
            equals
            and step
            and self._is_test(separator + 1)
            and self._step_length(step + 1, counter)
        ):
            limits = _unless_zero(tokens[equals + 1 : separator]) + tokens[separator + 3 : step]
            self._put_head(start, closing + 1, counter, limits)

    def _rewrite_while(self, start: int) -> None:
        if closing := self._closing(start + 1):
            test, test_end = start + 2, closing
        else:
            test, test_end = start + 1, self._find((":", "{"), start, start + _LONGEST_HEAD) or 0
        if not test_end or not self._is_test(test):
            return
        counter = self._tokens[test]
        if not self._remove_step(counter, test_end):
            return
        limits = self._remove_first_value(counter, start) + self._tokens[test + 2 : test_end]
        self._put_head(start, test_end, counter, limits)

    def _is_test(self, start: int) -> bool:
        return texts_at(self._tokens, start + 1, 1) in (["<"], ["<="]) and (
            self._tokens[start].shape == NAME
        )

    def _step_length(self, start: int, counter: Token) -> int:
        """The number of tokens with which `counter` goes up by one here, or 0."""
        name = counter.text
        for step in ([name, "++"], ["++", name], [name, "+=", "1"], [name, "=", name, "+", "1"]):
            if texts_at(self._tokens, start, len(step)) == step:
                return len(step)
        return 0

    def _places_in_body(self, name: str, body_start: int) -> list[int]:
        places = self._places[name]
        first = bisect_left(places, body_start)
        return places[first : bisect_left(places, body_start + _LONGEST_BODY)]

    def _remove_step(self, counter: Token, body_start: int) -> bool:
        for index in self._places_in_body(counter.text, body_start):
            if length := self._step_length(index, counter):
                self._replace(index, index + length, [])
                return True
        return False

    def _remove_first_value(self, counter: Token, loop_start: int) -> list[Token]:
        """Gives that value, unless it is 0."""
        for index in reversed(range(max(loop_start - _LONGEST_HEAD, 0), loop_start - 2)):
            name, equals, value = self._tokens[index : index + 3]
            if name.text == counter.text and equals.text == "=":
                self._replace(index, index + 3, [])
                return _unless_zero([value])
        return []

    def _put_head(self, start: int, end: int, counter: Token, limits: list[Token]) -> None:
        if collection := _measured_collection(limits):
            limits = [collection]
            item = [collection.text, "[", counter.text, "]"]
            for index in self._places_in_body(collection.text, end):
                if texts_at(self._tokens, index, len(item)) == item:
                    line = self._tokens[index].line
                    self._replace(index, index + len(item), [Token(NAME, counter.text, line, NAME)])
        line = self._tokens[start].line
        head = [Token("for", "for", line, "word"), counter, Token("in", "in", line, "word")]
        self._replace(start, end, head + [token for token in limits if token.shape != TYPE])

    def _replace(self, start: int, end: int, tokens: list[Token]) -> None:
        for index in range(start, end):
            self.slots[index] = []
        self.slots[start] = tokens


def _unless_zero(first_value: list[Token]) -> list[Token]:
    return [] if texts_at(first_value, 0, 2) == ["0"] else first_value


def _measured_collection(limits: list[Token]) -> Token | None:
    """The `xs` of `len(xs)`, `xs.length` or `xs.size()`."""
    match [token.text for token in limits]:
        case ["len", "(", _, ")"]:
            return limits[2]
        case [_, ".", member] | [_, ".", member, "(", ")"] if member in _LENGTH_MEMBERS:
            return limits[0]
    return None
