"""Reading a clause's tokens into a statement, by word order and function words alone."""

from compound_memory.core.claims.clauses import AUXILIARY, CONTENT, DENYING, verb_position
from compound_memory.core.claims.slots import assign_slots
from compound_memory.core.claims.statement import Statement, Term
from compound_memory.core.claims.tokens import Token
from compound_memory.core.claims.vocabulary import VERBS

_SILENT = frozenset(("filler", "the", "a", "all"))
# Function words whose kind alone would lose something.
_NUANCES = {"i": "speaker", "my": "speaker", "you": "hearer", "your": "hearer"}
_NUANCES |= {verb + ending: "refusal" for verb in ("reject", "refuse") for ending in ("", "s", "d", "ed")}
_NUANCES |= dict.fromkeys(("might", "could", "would"), "guess")
_SWEEPING = frozenset(("anyone", "anybody", "anything", "everything", "entirely", "throughout"))
_TO = Token("preposition", "to", "to")
_DENIED_BOUND = {"<": ">=", ">": "<="}


def parse(tokens: list[Token]) -> Statement:
    reader = _Reader(tokens)
    for position, token in enumerate(tokens):
        reader.read(position, token)
    statement = reader.finish()
    assign_slots(statement)
    return statement


class _Reader:
    """One pass over a clause, keeping track of which phrase each term falls in."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.statement = Statement()
        self.verb = verb_position(tokens)
        commas = [position for position in range(self.verb) if tokens[position].kind == "comma"]
        self.start = commas[0] if commas and tokens[0].kind == "preposition" else 0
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
        if kind in CONTENT:
            if token.text in _SWEEPING:
                self.statement.marks.add("all")
            self._add(position, token)
            if position == self.verb and (position or token.word in VERBS):
                self.phrase += 1
            return
        self.phrase += 1
        if token.text in _NUANCES:
            self.statement.marks.add(_NUANCES[token.text])
        if kind in _SILENT:
            if kind == "the" and self.previous == "be" and self.tokens[position - 1].text != ":":
                self.statement.marks.add("is the")
            elif kind == "all":
                self.statement.marks.add(kind)
            return
        self._function_word(position, token)
        self.statement.marks.add(kind)
        self.shape.append(token.word)
        self.previous = kind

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
        elif kind in DENYING:
            subordinate = self.clause or ("that" in marks and self.statement.terms)
            if subordinate or (kind == "not" and "not" in marks):
                self._add(position, Token("word", token.text, kind, kind, code=True))
            else:
                self.denials += 1
                terms = self.statement.terms
                infinitive = kind == "not" and self.tokens[position + 1 :][:1] == [_TO] and self.previous == "word"
                if infinitive or (terms and not (terms[-1].subject or terms[-1].clause) and position > self.verb):
                    self.statement.denied_after = terms[-1].topic if terms else ""
        elif kind == "without":
            self.role, self.lacking = "with", True
        elif kind == "bound":
            self.bound, self.bound_token = token.word, token
            terms = self.statement.terms
            if token.text.startswith(("or ", "and ", ">=")) and self.previous == "value" and terms:
                terms[-1].bound, self.bound = token.word, ""
        elif kind == "use" and token.text == "using" and self.previous in CONTENT:
            self.role = "with"
        elif kind in AUXILIARY:
            self.role = ""

    def _follows_choice(self) -> bool:
        """Whether a "not" here is that of "X, not Y"."""
        if self.denials or not self.statement.terms:
            return False
        return self.previous == "comma" or (self.previous == "choice" and not self.statement.terms[-1].subject)

    def _add(self, position: int, token: Token) -> None:
        subject = self.start <= position < self.verb and not self.clause
        term = Term(
            token, token.word, token.topic, token.sign, self.role, self.clause, subject, self.previous, self.phrase
        )
        term.bare = not position or self.tokens[position - 1].kind not in ("the", "a", "all")
        if self.lacking:
            term.sign, self.lacking = -term.sign, False
        if self.bound and token.kind == "value":
            term.bound, self.bound = self.bound, ""
        (self.statement.rejected if self.rejecting else self.statement.terms).append(term)
        if self.previous not in CONTENT:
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
        if statement.force == "may":
            self._bound_allowance()
        if statement.force == "no" and "optional" in marks:
            statement.force = "yes"
            marks.add("need")
        statement.shape = " ".join(self.shape)
        return statement

    def _place_late_bound(self, token: Token) -> None:
        """Give a bound with no value after it to the one before ("5 MB max"), or read it as an ordinary word."""
        values = [term for term in self.statement.terms if term.token.kind == "value" and not term.bound]
        if values:
            values[-1].bound = self.bound
        else:
            self.rejecting = False
            self._add(len(self.tokens), Token("word", token.text, token.text, token.word))

    def _bound_allowance(self) -> None:
        """Read "may be renewed twice" as "at most twice"."""
        terms = self.statement.terms
        for term, following in zip(terms, [*terms[1:], None], strict=False):
            counts = following and following.phrase == term.phrase and following.token.text.endswith("s")
            if (
                term.token.slot == "number"
                and not (term.subject or term.role)
                and (counts or term.token.text == "twice")
            ):
                term.bound = "<="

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
