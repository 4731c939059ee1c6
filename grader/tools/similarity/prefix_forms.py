"""One spelling for the forms of a Lisp: its branches and its local definitions, in any order."""

from msgspec import Struct

from grader.tools.similarity.tokens import CLOSERS, OPENERS, Token

# The bound keeps a file of nothing but brackets from taking quadratic time.
_DEEPEST = 60
_BINDING_WORDS = ("local", "let", "let*", "letrec")
_SIGNATURE_WORDS = (":", "@signature")


class _Form(Struct):
    """An atom is only its `token`. A bracketed form has its opening one, and `parts`."""

    token: Token
    parts: "list[_Form] | None" = None

    @property
    def head(self) -> str:
        return self.parts[0].token.text if self.parts else ""

    def tokens(self) -> list[Token]:
        if self.parts is None:
            return [self.token]
        inner = [token for part in self.parts for token in part.tokens()]
        return [self.token, *inner, Token(")", ")", self.token.line, "symbol")]


def is_test(form: list[Token]) -> bool:
    return len(form) > 1 and form[1].text.startswith("check-")


def is_signature(form: list[Token]) -> bool:
    return len(form) > 1 and form[1].text in _SIGNATURE_WORDS


def with_forms_sorted(tokens: list[Token]) -> list[Token]:
    """Tokens whose brackets do not balance are left as they are."""
    open_forms: list[tuple[Token, list[_Form]]] = [(tokens[0], [])]
    for token in tokens:
        if token.text in OPENERS:
            open_forms.append((token, []))
        elif token.text not in CLOSERS:
            open_forms[-1][1].append(_Form(token))
        elif len(open_forms) > 1:
            opening, parts = open_forms.pop()
            open_forms[-1][1].append(_Form(opening, _in_one_order(opening, parts)))
        if len(open_forms) > _DEEPEST:
            return tokens
    if len(open_forms) > 1:
        return tokens
    return [token for form in open_forms[0][1] for token in form.tokens()]


def _in_one_order(opening: Token, parts: list[_Form]) -> list[_Form]:
    head = parts[0].token.text if parts else ""
    if head == "if" and len(parts) == 4:
        word, question, answer, otherwise = parts
        last = _Form(opening, [_word("else", opening), otherwise])
        return _as_cond(word, [_Form(opening, [question, answer]), last])
    if head == "cond":
        return _as_cond(parts[0], parts[1:])
    if head in _BINDING_WORDS and len(parts) > 1 and parts[1].parts:
        parts[1].parts.sort(key=_shapes)
    return parts


def _as_cond(word: _Form, clauses: list[_Form]) -> list[_Form]:
    """A `cond` that is all of an `else` joins the outer one. The `else` stays last."""
    last = clauses[-1].parts if clauses and clauses[-1].head == "else" else None
    if last and len(last) == 2 and last[1].parts and last[1].head == "cond":
        clauses = [*clauses[:-1], *last[1].parts[1:]]
    clauses.sort(key=lambda clause: (clause.head == "else", _shapes(clause)))
    return [_word("cond", word.token), *clauses]


def _word(text: str, beside: Token) -> _Form:
    return _Form(Token(text, text, beside.line, "word"))


def _shapes(form: _Form) -> list[str]:
    return [token.shape for token in form.tokens()]
