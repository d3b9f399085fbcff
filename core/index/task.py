"""What a prompt asks for, as terms with weights."""

from __future__ import annotations

import re

from compound_memory.core.text.terms import EVERYDAY_WORDS, WEAK_WORDS, Analyzer

# A request stands at the start or the end of whatever was pasted with it.
SCANNED_CHARACTERS, READ_CHARACTERS = 100_000, 2000
EVERYDAY_WEIGHT = 0.4
LAST_WORDS_WEIGHT = 0.5
# A program wrote the whole of a prompt that starts with one of these.
MACHINE_MADE = ("<task-notification", "<teammate-message", "<subagent_notification", "<local-command-", "<bash-")


class Task:
    """`own` are the terms of the prompt, and `terms` add those of what the assistant said last."""

    def __init__(self, typed: str, last_words: str = "") -> None:
        self.text, self.last_words = typed, _without_urls(last_words)
        analyzer = Analyzer()
        try:
            self.own, earlier = (weighed(analyzer, text) for text in (self.text, self.last_words))
            # "Yes, do it" names nothing, so its subject is what it answers.
            names_nothing = all(weight < 1 for weight in self.own.values())
            self.subject = self.own | earlier if names_nothing else self.own
            self.subject_text = f"{self.last_words}\n{self.text}" if names_nothing else self.text
            # Each one's terms, with those that have no weight, which a cue may hold.
            sentences = re.split(r"[.?!]\s|\n", self.subject_text.encode("utf-8", "replace").decode())
            self.sentences = [set(terms.split()) for terms in analyzer.terms(sentences)]
        finally:
            analyzer.close()
        self.terms = dict(self.own)
        for term, weight in earlier.items():
            self.terms[term] = max(self.terms.get(term, 0), LAST_WORDS_WEIGHT * weight)


def typed_part(prompt: str) -> str:
    """The person's own words: no links, pasted output, code blocks, packs or text that a program wrapped in a tag."""
    text = _ends(prompt.strip(), SCANNED_CHARACTERS)
    if text.startswith(MACHINE_MADE):
        return ""
    if "\n" in text or "<" in text:
        from compound_memory.core.candidates.extraction.pasted import is_machine_line, outside_blocks

        lines = (line.strip() for start, end in outside_blocks(text) for line in text[start:end].split("\n"))
        text = "\n".join(line for line in lines if line and not is_machine_line(line[:READ_CHARACTERS]))
    return _ends(_without_urls(text), READ_CHARACTERS)


def weighed(analyzer: Analyzer, text: str) -> dict[str, float]:
    """The terms that can say what a text is about. The parts of a compound share the weight of one word."""
    stems = analyzer.stems({*WEAK_WORDS, *EVERYDAY_WORDS})
    shares = {stems[word]: EVERYDAY_WEIGHT for word in EVERYDAY_WORDS} | {stems[word]: 0.0 for word in WEAK_WORDS}
    weights: dict[str, float] = {}
    for whole, *parts in filter(None, analyzer.asked([text.encode("utf-8", "replace").decode()])[0]):
        for term, share in ((whole, 1.0), *((part, len(parts) ** -0.5) for part in parts)):
            if weight := share * shares.get(term, 1.0):
                weights[term] = max(weights.get(term, 0), weight)
    return weights


def _without_urls(text: str) -> str:
    return " ".join(word for word in text.split() if "://" not in word)


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n{text[-most // 2 :]}"
