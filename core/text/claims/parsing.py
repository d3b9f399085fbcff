"""Reading a clause's tokens into a statement, by word order and function words alone."""

from compound_memory.core.text.claims.slots import assign_slots
from compound_memory.core.text.claims.statement import Statement, Term
from compound_memory.core.text.claims.tokens import Token
from compound_memory.core.text.claims.vocabulary import VERBS

_CONTENT = frozenset(("word", "value", "choice"))
_AUXILIARY = frozenset(
    ["be", "past", "must", "may", "use", "prefer", "change", "have", "need", "forbid", "optional", "enable", "disable"]
)
_SILENT = frozenset(("filler", "the", "a", "all"))
_DENYING = frozenset(("not", "forbid", "disable"))
_DENIED_BOUND = {"<": ">=", ">": "<="}
_END = Token("stop", ".", ".")


def split_clauses(tokens: list[Token]) -> list[list[Token]]:
    """Cut at sentence ends and reasons, and where a second instruction starts: "use A and never use B"."""
    clauses: list[list[Token]] = [[]]
    started = conditional = denied = False
    for token, following in zip(tokens, [*tokens[1:], _END], strict=False):
        kind = token.kind
        joins = started and not conditional and kind in ("comma", "and")
        if kind == "stop" or (joins and _starts_clause(following, denied)):
            clauses.append([] if token.text in ".;,and—" else [token._replace(kind="word", topic=token.text)])
            started = conditional = denied = False
            continue
        clauses[-1].append(token)
        started = started or kind in _CONTENT
        denied = denied or kind in _DENYING
        conditional = (kind == "condition" and not started) or (conditional and kind != "comma")
    return [clause for clause in clauses if any(token.kind != "filler" for token in clause)]


def _starts_clause(token: Token, denied: bool) -> bool:
    if token.kind == "not":
        return token.text not in ("not", "never") or denied or token.text == "never"
    return token.kind in ("use", "prefer", "forbid", "we", "must") or token.text in ("so", "since", "having", "always")


def parse(tokens: list[Token]) -> Statement:
    reader = _Reader(tokens)
    for position, token in enumerate(tokens):
        reader.read(position, token)
    statement = reader.finish()
    assign_slots(statement)
    return statement


def _verb_position(tokens: list[Token]) -> int:
    """Return where the main clause's subject ends: 0 for an instruction, or if no verb is found."""
    verb = -1
    start = 0
    aside = seen = False
    for position, token in enumerate(tokens):
        kind = token.kind
        if kind in ("condition", "that"):
            if verb >= 0:
                break
            aside = not seen
        elif kind == "comma" and (aside or (tokens[start].kind == "preposition" and verb < 0)):
            aside, seen, start = False, False, position + 1
        elif aside:
            continue
        elif kind in _AUXILIARY or kind == "we" or (kind == "not" and token.text != "no" and verb < 0):
            return position if verb < 0 or tokens[position - 1].kind in _CONTENT else verb
        elif kind in _CONTENT:
            if token.word in VERBS and not token.code:
                inflected = token.text.endswith("s")
                if (
                    seen
                    and inflected
                    and (verb <= start or not tokens[verb].text.endswith("s") or verb == position - 1)
                ):
                    follows_noun = tokens[position - 1].kind in _CONTENT
                    if verb < 0 or (
                        follows_noun and position + 1 < len(tokens) and _is_one_phrase(tokens[verb:position])
                    ):
                        verb = position
                elif verb < 0 and (seen or not inflected):
                    verb = position
            seen = True
    return max(verb, 0)


def _is_one_phrase(tokens: list[Token]) -> bool:
    return all(token.kind in _CONTENT for token in tokens)


class _Reader:
    """One pass over a clause, keeping track of which phrase each term falls in."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.statement = Statement()
        self.verb = _verb_position(tokens)
        self.role = self.clause = self.previous = self.bound = ""
        self.shape: list[str] = []
        self.phrase = self.denials = 0
        self.rejecting = self.lacking = False
        self.bound_token: Token | None = None

    def read(self, position: int, token: Token) -> None:
        kind = token.kind
        if position == self.verb:
            self.role = ""
            self.phrase += 1
        if token.text in ("on", "off", "over", "under", "within"):
            token = self._disambiguate(position, token)
            kind = token.kind
        if kind in _CONTENT:
            self._add(position, token)
            if position == self.verb and token.word in VERBS:
                self.phrase += 1
            return
        self.phrase += 1
        if kind in _SILENT:
            if kind == "the" and self.previous == "be":
                self.statement.marks.add("is the")
            return
        self._function_word(position, token)
        self.statement.marks.add(kind)
        self.shape.append(token.word)
        self.previous = kind

    def _disambiguate(self, position: int, token: Token) -> Token:
        following = self.tokens[position + 1] if position + 1 < len(self.tokens) else _END
        if token.code:
            return token
        if token.text in ("on", "off"):
            is_state = following.kind in ("stop", "preposition", "condition")
            if is_state and (self.previous in ("be", "not") or following is _END or token.text == "off"):
                return Token("enable" if token.text == "on" else "disable", token.text, "enable")
        elif following.kind == "value" and following.word[0].isdigit():
            return Token("bound", token.text, {"over": ">", "under": "<", "within": "<="}[token.text])
        elif token.text == "over" and not self.statement.marks.isdisjoint(("prefer", "use")):
            return Token("instead", token.text, "instead")
        return token

    def _function_word(self, position: int, token: Token) -> None:
        kind, marks = token.kind, self.statement.marks
        if kind == "preposition":
            self.role = token.word
            self.rejecting = (self.rejecting and self.previous in ("instead", "not")) or (
                token.word == "from" and "change" in marks
            )
        elif kind == "condition":
            self.clause, self.role, self.rejecting = token.word, "", False
        elif kind == "comma":
            self.role = self.clause = ""
            self.rejecting = False
        elif kind == "instead" or (token.text == "not" and self._follows_choice()):
            self.rejecting = True
        elif kind in _DENYING:
            subordinate = self.clause or ("that" in marks and self.statement.terms)
            if subordinate or (kind == "not" and "not" in marks):
                self._add(position, Token("word", token.text, kind, kind, code=True))
            else:
                self.denials += 1
        elif kind == "without":
            self.role, self.lacking = "with", True
        elif kind == "bound":
            self.bound, self.bound_token = token.word, token
            terms = self.statement.terms
            if token.text.startswith(("or ", "and ", ">=")) and self.previous == "value" and terms:
                terms[-1].bound, self.bound = token.word, ""
        elif kind == "use" and token.text == "using" and self.previous in _CONTENT:
            self.role = "with"
        elif kind in _AUXILIARY:
            self.role = ""

    def _follows_choice(self) -> bool:
        """Whether a "not" here is that of "X, not Y"."""
        if self.denials or not self.statement.terms:
            return False
        return self.previous == "comma" or (self.previous == "choice" and not self.statement.terms[-1].subject)

    def _add(self, position: int, token: Token) -> None:
        subject = position < self.verb and not self.clause
        term = Term(
            token, token.word, token.topic, token.sign, self.role, self.clause, subject, self.previous, self.phrase
        )
        if self.lacking:
            term.sign, self.lacking = -term.sign, False
        if self.bound and token.kind == "value":
            term.bound, self.bound = self.bound, ""
        (self.statement.rejected if self.rejecting else self.statement.terms).append(term)
        if self.previous not in _CONTENT:
            self.shape.append(".")
        self.previous = token.kind

    def finish(self) -> Statement:
        statement, marks = self.statement, self.statement.marks
        if self.bound and self.bound_token:
            self._place_late_bound(self.bound_token)
        denied = self.denials % 2 == 1
        if denied:
            denied = not self._absorb_denial()
        if denied:
            statement.force = "optional" if "need" in marks and "not" in marks else "no"
        elif "optional" in marks:
            statement.force = "optional"
        elif ("may" in marks or "forbid" in marks) and not any(term.bound for term in statement.terms):
            statement.force = "yes" if "without" in marks and self.denials else "may"
        if statement.force == "no" and "optional" in marks:
            statement.force = "yes"
        statement.shape = " ".join(self.shape)
        return statement

    def _place_late_bound(self, token: Token) -> None:
        """A bound with no value after it belongs to the one before ("5 MB max"), or is an ordinary word."""
        values = [term for term in self.statement.terms if term.token.kind == "value" and not term.bound]
        if values:
            values[-1].bound = self.bound
        else:
            self.rejecting = False
            self._add(len(self.tokens), Token("word", token.text, token.text, token.word))

    def _absorb_denial(self) -> bool:
        """Read "never below 2" as "at least 2", and "never without a link" as "with a link"."""
        for term in self.statement.terms:
            if term.bound in _DENIED_BOUND and not term.clause:
                term.bound = _DENIED_BOUND[term.bound]
                return True
            if term.previous == "without" and not term.clause:
                term.sign = -term.sign
                return True
        return False
