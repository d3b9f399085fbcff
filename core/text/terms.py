"""Text to index terms. Stored text and queries take the same road, so query syntax is only ever text."""

import re
import sqlite3

# A run of anything but ASCII punctuation and space. It keeps "C++", "C#" and "don't" whole.
_WORD = re.compile(r"[^\x00-/:-@\[-^`{-\x7f]+(?:\+\+|#(?!\w)|'[a-z]{1,2}\b)?")
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[A-Z][0-9]*|[0-9]+")
_LONGEST_WORD = 80
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul, whose particles attach to the word
    (0x20000, 0x323AF),  # rarer Han
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "Ø": "O", "Ł": "L"})
_CYRILLIC_ENDINGS = ("ами", "ями", "ого", "его", "ому", "ему", "ыми", "ими", "ов", "ев", "ам", "ям", "ах", "ях", "ом")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = _set(
    """a about above after again against all also am an and any are as at be because been before being below between
    both but by can cannot could did do does doing done during each either else ever for from further had has have
    having he her here hers herself him himself his how i if in into is it its itself just me might more most much must
    my myself no nor not of on once only onto or other our ours ourselves own please same shall she should so some such
    than that the their theirs them themselves then there these they this those through to too until upon us very was
    we were what when where whether which while who whom whose why will with within would you your yours yourself"""
)

# Words that say how a task is put, not what it is about. They help to rank, but alone they match nothing.
WEAK_WORDS = _set(
    """add anything change check code create describe down explain file find fix get give go happen hello help
    implement keep kind know let like likely look make many maybe mention need new now off ok okay one out over project
    put really run say see set show something sort still take tell thank thing think try type up update use want way
    work write yes"""
)

# Words that a task of any subject may hold. One of them alone does not make a fact relevant to a longer task.
EVERYDAY_WORDS = _set(
    """actual allow already always another anyway back bad best better big bit call case come continue correct current
    different easy end enough error even every everything fail fine first follow good great happy hard idea instead
    issue last later least leave less little long lot main mean miss move never next nice nothing old open part place
    point possible problem question quick ready reason result right seem simple small start step stop sure time today
    turn well wrong"""
)

# Irregular forms, which no suffix stemmer brings together.
BASE_FORMS = {
    form: group.split(":")[0]
    for group in _set(
        """become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
        child:children choose:chose:chosen come:came draw:drew:drawn drive:drove:driven eat:ate:eaten fall:fell:fallen
        feel:felt find:found fly:flew:flown forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given
        go:went:gone:goes grow:grew:grown hear:heard hide:hid:hidden hold:held index:indices keep:kept know:knew:known
        lead:led lose:lost make:made man:men mean:meant meet:met pay:paid person:people rebuild:rebuilt
        rewrite:rewrote:rewritten ride:rode run:ran say:said see:saw:seen sell:sold send:sent shoot:shot show:shown
        sing:sang:sung sleep:slept speak:spoke:spoken spend:spent take:took:taken teach:taught tell:told think:thought
        throw:threw:thrown understand:understood wear:wore:worn win:won woman:women write:wrote:written
        add:added:adding deploy:deployment:deployments"""
    )
    for form in group.split(":")[1:]
}


class Analyzer:
    """Turns text into terms, remembering each word that it has met."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        # SQLite's own Porter stemmer, reached through a scratch table.
        self._porter = sqlite3.connect(":memory:")
        self._porter.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter ascii', content='')")
        self._porter.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")

    def close(self) -> None:
        self._porter.close()

    def terms(self, texts: list[str]) -> list[str]:
        """For each text, its terms in order, joined by spaces."""
        worded = [_words(text) for text in texts]
        fresh = {word: _forms(word, asked=False) for word in set().union(*worded).difference(self._known)}
        stems = self.stems({form for forms in fresh.values() for form in forms})
        for word, forms in fresh.items():
            self._known[word] = " ".join(stems[form] for form in forms)
        return [" ".join(filter(None, map(self._known.__getitem__, words))) for words in worded]

    def asked(self, texts: list[str]) -> list[list[list[str]]]:
        """For each word of each text: the term for the word itself, then those for its parts. A stop word has none."""
        worded = [[_forms(word, asked=True) for word in _words(text)] for text in texts]
        stems = self.stems({form for words in worded for forms in words for form in forms})
        return [[[stems[form] for form in forms] for forms in words] for words in worded]

    def stems(self, forms: set[str]) -> dict[str, str]:
        english = [form for form in forms if form.isascii() and form.isalpha()]
        stems = {form: form for form in forms}
        if english:
            self._porter.execute("INSERT INTO words VALUES (?)", (" ".join(BASE_FORMS.get(f, f) for f in english),))
            for stem, position in self._porter.execute("SELECT term, offset FROM stems").fetchall():
                stems[english[position]] = stem
            self._porter.rollback()
        return stems


def _words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text)
    return [
        piece
        for word in _WORD.findall(text.replace("’", "'"))
        for piece in ((word,) if word.isascii() else _fold(word))
    ]


def _fold(word: str) -> list[str]:
    """Drops accents, and splits at punctuation and where a script without spaces begins or ends."""
    import unicodedata

    bare = "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")
    kept, was_unspaced = [], False
    for character in unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS):
        unspaced = _is_unspaced(character)
        if unspaced != was_unspaced:
            kept.append(" ")
        was_unspaced = unspaced
        kept.append(character if character in "_+#'" or unicodedata.category(character)[0] in "LNM" else " ")
    return _WORD.findall("".join(kept))


def _is_unspaced(character: str) -> bool:
    point = ord(character)
    return point >= 0x0E00 and any(low <= point <= high for low, high in _UNSPACED)


def _forms(word: str, *, asked: bool) -> list[str]:
    if _is_unspaced(word[0]):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return (pairs or [word]) if asked else [*pairs, *word]
    word, _, contracted = word[:_LONGEST_WORD].partition("'")
    whole = word.replace("_", "").casefold()
    # An acronym such as "IT" or "US" is not the pronoun.
    if (
        not whole
        or contracted == "t"
        or (whole in STOP_WORDS and not (len(word) > 1 and word.isupper() and len(word) < 3))
    ):
        return []
    if not word.isascii():
        pieces = word.casefold().split("_")
        return [_trim_cyrillic(piece) for piece in pieces if piece]
    parts = [part.lower() for part in _PART.findall(word)]
    if len(parts) < 2:
        return [whole]
    return [whole, *(part for part in parts if len(part) > 1 and part not in STOP_WORDS)]


def _trim_cyrillic(word: str) -> str:
    """Cuts the case ending, which is enough for the forms of most nouns and adjectives to meet."""
    for ending in _CYRILLIC_ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)]
            break
    trimmed = word.rstrip("аеиоуыьэюяіє")
    return trimmed if len(trimmed) >= 3 else word


def clauses_of(text: str) -> list[str]:
    for mark in (". ", ", ", "; ", "? ", "! ", " and ", " then ", " or "):
        text = text.replace(mark, "\n")
    return text.split("\n")
