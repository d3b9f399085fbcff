"""Tell a credential's value from the placeholders, code and words that stand in the same place."""

import re

_PLACEHOLDER = re.compile(
    r"""[<{\[(]|[$#][{(]|\$+[a-z_][\w.:\[\]'"-]*$|\$\d$|%[\w(]+[%)]s?$|%[svq](?:\W|$)|@\w+$|__\w+__$|![a-z]+$|\\[a-z<$*\[]
    |.*(?:\$\{|\{\{|\.\.\.|…|\*\*\*|•••|redacted|placeholder|[-_]here$|your[-_](?:own|pass|secret|token|api|key))
    |(?:your|my|the|some|an?|insert|enter|replace)[-_ ]?(?:[a-z]{1,12}[-_ ]){0,4}?
        (?:(?:api|access|secret)?[-_ ]?key|token|secret|pass(?:word|phrase)?)(?:[-_ ][a-z]{1,10}){0,2}$
    |[-_a-z]{0,12}x{3,}[-_x]*$|[\W_]*$
    |(?:password|passwd|pass|pwd|secret|token|key|api[-_]?key|string|value|none|null|nil|true|false|undefined)$""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"[&*!]*(?:[A-Za-z_]\w*+(?:\??\.|::|->))*+[A-Za-z_]\w*+(?:!?\(|\[|<[A-Za-z]|\{)|[&*][A-Za-z_]+$")
_DOTTED_NAME = re.compile(r"[&*]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++[!?]?$")
_LOCATION = re.compile(
    r"[a-z][a-z0-9+]{1,15}://|arn:|(?:~|\.{1,2})?/[\w.-]+/|(?:~|\.{1,2})/|(?:[A-Z]|HK[A-Z]{2}):\\|.*\.[a-z]{2,4}$"
)
_TECHNICAL_TERM = re.compile(
    r"""(?:(?:sha|md|aes|rsa|[hre]s|base|utf|u?int|[uif]|float|bytes?|oauth|argon|pbkdf|ed|x|v|pkcs|ec|s|iso|rfc|uuidv?)
    -?\d{1,5}(?:id|url|string)?|\d[\d.,]{0,6}-?(?:[smhdk]|ms|min|bits?|bytes?|chars?|characters?|digits?|hours?|days?))
    (?:[-_][a-z]+)*$|\d{4}-\d\d-\d\d""",
    re.IGNORECASE | re.VERBOSE,
)
_DESCRIPTION = re.compile(
    r"""[a-z-]+(?:ed|ing|ly|al|ive|[ai]ble|ory|[ae]nt|ect|ous|tion|less|valid)$
    |(?:str|text|bool|boolean|bytes|char|varchar|number|object|any|unknown|empty|blank|wrong|right|weak|strong|unset
    |hidden|secure|insecure|unique|random|default|temporary|private|public|yes|no|on|off|same|reset|set|todo|tbd|n/a
    |known|unknown|shown|given|written|chosen|forgotten|stolen|broken|complex|simple|compromise|necessary|short|long
    |plaintext|cleartext|elsewhere|somewhere|insufficient|input|prompt|await|async|hash|name|type|example|user|data
    |credentials|read|write|inherit|auto|always|never|this|that|here|there|below|above|\w*(?:string|str))$""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLERS = ("my", "your", "the", "new", "sample", "example", "fake", "dummy", "string")
_WORD_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NAME = re.compile(r"[A-Za-z]+(?:_[A-Za-z]+)+|[A-Za-z][a-z]+(?:[A-Z]+[a-z]*)+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value[:200]))


def is_reference(value: str) -> bool:
    """A call, an attribute, a path or an address: where the secret is, not what it is."""
    if call := _CODE.match(value):
        # A generated password may hold a bracket too.
        return value.endswith(("(", ")", "]")) or "." in call[0] or "_" in call[0] or not looks_made_up(call[0])
    return bool(_DOTTED_NAME.match(value) or _LOCATION.match(value)) and not _has_random_part(value)


def is_name(value: str) -> bool:
    """An identifier made of several words, such as `db_password` or `authToken`."""
    return bool(_NAME.fullmatch(value)) and not looks_random(value)


def is_slug(value: str) -> bool:
    """Lower-case words and numbers joined by signs: `color.brand.500`, `payments-tls-2025`."""
    return bool(re.fullmatch(r"[a-z]{2,15}(?:[-.](?:[a-z]{2,15}|v?\d{1,4}[a-z]?))+", value))


def repeats_name(value: str, name: str) -> bool:
    """A value that only says what belongs there: `SMTP_PASSWORD = "smtp_password"`, `accessToken: "myAccessToken"`."""
    said, named = words_of(value[:80]), words_of(name)
    is_wordy = value.replace("_", "").replace("-", "").isalpha()
    rest = "".join(word for word in said if word not in _FILLERS)
    if not is_wordy or not re.search("pass|secret|token|key", rest):
        return False  # `POSTGRES_PASSWORD=postgres` is a password.
    return len(rest) > 4 and (rest in "".join(named) or (len(said) > 1 and set(said) <= set(named)))


def is_description(value: str) -> bool:
    """A word that says something about a secret: `required`, `string`, `base64-encoded`."""
    return bool(_DESCRIPTION.match(value) or _TECHNICAL_TERM.match(value))


def looks_random(value: str) -> bool:
    """Whether case and digits change too often for a name made of words."""
    pieces = _WORD_PIECES.findall(value[:200])
    return len(pieces) >= 4 and sum(map(len, pieces)) < 3.2 * len(pieces)


def looks_made_up(value: str) -> bool:
    """Whether letters are mixed with digits or symbols as no word is: `hunter2`, `p@ssword`."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[@#$%^&*!+]+\w", value)
    return bool(mixed) or (value.isalpha() and looks_random(value))


def _has_random_part(value: str) -> bool:
    is_address = "://" in value or value.startswith("arn:")
    return not is_address and any(len(part) >= 12 and looks_random(part) for part in re.split(r"[-_./]", value))


def words_of(name: str) -> list[str]:
    return [piece.lower() for piece in _WORD_PIECES.findall(name)]
