"""A list comprehension, as the loop that a copier makes of it, or made it from."""

from grader.tools.similarity.tokens import NAME, OPENERS, Token, bracket_partners, symbol

_LONGEST_COMPREHENSION = 80


def with_comprehensions_as_loops(tokens: list[Token]) -> list[Token]:
    """Those that are all of an assignment or of a `return`."""
    partners = bracket_partners(tokens)
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        end = partners.get(index, index)
        loop = _loop_word(tokens, index, partners) if len(result) >= 2 else None
        if loop and result[-1].text == "=" and result[-2].shape == NAME:
            result += _as_loop(result[-2], tokens[index + 1 : loop], tokens[loop:end])
            index = end
        elif loop and result[-1].text == "return":
            word = result.pop()
            made = Token(NAME, f"list {index}", word.line, NAME)
            result += [made, symbol("=", word.line)]
            result += [*_as_loop(made, tokens[index + 1 : loop], tokens[loop:end]), word, made]
            index = end
        else:
            result.append(tokens[index])
        index += 1
    return result


def _loop_word(tokens: list[Token], start: int, partners: dict[int, int]) -> int | None:
    """Where the `for` is, if a list comprehension opens at `start`."""
    end = partners.get(start, start)
    if tokens[start].text != "[" or end - start > _LONGEST_COMPREHENSION:
        return None
    index = start + 1
    while index < end:
        if tokens[index].text == "for":
            return index
        if tokens[index].text in OPENERS:
            index = partners[index]
        index += 1
    return None


def _as_loop(name: Token, item: list[Token], clauses: list[Token]) -> list[Token]:
    """What follows `name =`."""

    def signs(texts: str) -> list[Token]:
        return [symbol(text, name.line) for text in texts]

    append = Token("append", "append", name.line, NAME)
    body = [name, *signs("."), append, *signs("("), *item, *signs(");:")]
    return [*signs("[];"), *clauses, *signs(":"), *body]
