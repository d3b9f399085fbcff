"""The flags, tasks and constants that a fact names, and what a file declares of them. Standard library only.

A declaration has values: a constant its literals, a task its runner, and a flag the empty one. A fact holds for as
long as the code keeps the value that the two shared.
"""

import json
import math
import re
from collections.abc import Iterator

Named = tuple[str, str]  # kind, name

# The runner, how a fact calls it, its files, and how they declare the task NAME.
_RUNNERS = (
    ("make", r"g?make(?: -C \S+| -\S+)*", r"(?:gnu)?makefile|.*\.mk",
        r"^(?:[\w./-]+ +)*NAME(?: +[\w./-]+)* *:(?![:=]*=)"),
    ("npm", r"(?:npm|pnpm|yarn|bun)(?: run| run-script)?", r"package\.json", r'"NAME"\s*:'),
    ("composer", r"composer(?: run| run-script)?", r"composer\.json", r'"NAME"\s*:'),
    ("deno", r"deno task", r"deno\.jsonc?", r'"NAME"\s*:'),
    ("just", r"just", r"\.?justfile|.*\.just", r"^(?:@?NAME(?: [^:\n]*)?:(?!=)|alias NAME :=)"),
    ("task", r"task", r"taskfile(?:\.dist)?\.ya?ml", r"^  NAME:"),
    ("rake", r"rake", r"rakefile|.*\.rake", r"""^\s*task[ (]+["':]?NAME\b"""),
    ("poe", r"poe|(?:pdm|hatch|pixi) run", r"pyproject\.toml|pixi\.toml", r"^NAME *=|\.(?:tasks|scripts)\.NAME\]"),
    ("tox", r"tox(?: run)? -e", r"tox\.(?:ini|toml)", r"^\[(?:testenv:|env\.)NAME\]"),
    ("nox", r"nox (?:-s|--session)", r"noxfile\.py", r"""^def NAME\(|name=["']NAME["']"""),
    ("gradle", r"gradlew?", r".*\.gradle(?:\.kts)?", r"""(?:^\s*task |(?:register|create)\S*\(["'])NAME\b"""),
)  # fmt: skip
_MARK = "ǂǂ"  # letters that no code has
_TASK = r"(\w[\w:.-]*\w)"
_CALLED_TASK = rf"`{_TASK}` (?:\w+ )?(?:target|task|script|recipe)"

# A quoted flag after a quoted word is an argument to another program, and declares nothing.
_FLAG_DECLARATIONS = (
    r"""^(?:[^"'\n]|["']-[\w-]*["'])*?["'](?:--?[\w-]+[ ,|/]+)*--NAME["' =<\[/,]""",
    r"^\s*(?:--?[\w-]+\s?\|\s?)*--NAME(?:=\*)?\s?[|)]",  # a shell's case
    r"""(?:[Ff]lags?(?:\(\)|Set)?\.\w+\((?:&[\w.]+, )?|\blong ?[=(] ?|\.option\()["']NAME["']""",  # Go, clap, yargs
    r"#\[(?:arg|clap|structopt)\([^\]]*\blong\b(?! ?=)[^\]]*\]\s*(?:pub )?SNAKE:",
    r"\bSNAKE: [^\n]*\bOption\((?![^\n]*[\"']--)",  # typer
)
_CONSTANT_DECLARATIONS = (
    r"""^[^\n=#/"'(.]{0,80}?\bNAME(?:: ?[^=\n]{1,60}?| \w+)? *[:?]?=(?![=>]) *(.+)""",
    r"""^\s*(?:#\s*define NAME|["']?NAME["']?:) +([^=\n]+)$""",
)
_LITERAL = re.compile(r"""(?P<q>["'])(?P<text>.*?)(?P=q)|(?P<comment>#|//)|(?P<flag>\b[Tt]rue\b|\b[Ff]alse\b)""")
_NUMBER = r"(?<![\w.])\d[\d_]*(?:\.\d+)?(?!\.?\d)"
_VERSION = r"\bv?\d+(?:\.\d+){2,}"
# A fact may say 30 seconds of 30000, 5 minutes of 300, 64 MB of 64 << 20, or 80% of 0.8.
_SCALES = (1, 0.01, 60, 3600, 86_400, 1000, 60_000, 3_600_000, 10**6, 1 << 10, 1 << 20, 1 << 30)
_TESTS = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|testdata)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")


def named_in(text: str) -> list[Named]:
    """What the text may name. Only what the code also declares is ever checked."""
    named = [("flag", flag) for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*\w", text)]
    for pattern in (*(rf"\b(?:{call}) {_TASK}" for _, call, _, _ in _RUNNERS), _CALLED_TASK):
        named += [("task", name) for name in re.findall(pattern, text)]
    words = re.findall(r"(?<![\w/-])[A-Za-z_]\w{2,}(?![\w/-])", text)
    named += [("constant", word) for word in words if re.search(r"[^_]_[^_]|[a-z][A-Z]|^_?[A-Z]+$", word)]
    return list(dict.fromkeys(named))


def telling_word(name: str) -> str:
    """A run of letters and digits that any file which declares the name must have."""
    runs: list[str] = re.findall(r"[A-Za-z0-9]+", name)
    return max(runs, key=len, default=name)


def declared_values(kind: str, name: str, path: str, code: str) -> list[str]:
    """The literal values that a file declares for a name, if any. A test declares nothing."""
    bare = name.removeprefix("--")
    if not (bare in code or bare.replace("-", "_") in code) or _TESTS.search(path):
        return []
    if kind == "task":
        file = path.rpartition("/")[2].lower()
        runners = [(runner, form) for runner, _, files, form in _RUNNERS if re.fullmatch(files, file)]
        return [runner for runner, form in runners if _search(form, name, _task_section(code))]
    if kind == "flag":
        return [""] if any(_search(form, bare, code) for form in _FLAG_DECLARATIONS) else []
    lines = "\n".join(line for line in code.split("\n") if name in line)
    written = (match[1] for form in _CONSTANT_DECLARATIONS for match in _search(form, name, lines))
    return list(dict.fromkeys(value for expression in written for value in _values(expression.replace(_MARK, name))))


def agrees(text: str, kind: str, name: str, value: str) -> bool:
    """Whether the fact gives the declaration this value."""
    if kind == "task":
        calls = [rf"\b(?:{call}) {_TASK}" for runner, call, _, _ in _RUNNERS if runner == value]
        return any(name in re.findall(form, text) for form in (*calls, _CALLED_TASK))
    rest = text.replace(name, " ")
    if kind == "flag" or re.search(rf"(?<![\w.,]){re.escape(value)}(?![\w]|[.,]\d)", rest, re.IGNORECASE):
        return True
    said = re.findall(_NUMBER, re.sub(r"(?<=\d),(?=\d{3})", "", rest)) if re.fullmatch(_NUMBER, value) else []
    return any(math.isclose(_number(number) * scale, _number(value)) for number in said for scale in _SCALES)


def _search(form: str, name: str, code: str) -> list[re.Match[str]]:
    """Find a form of declaration. The name is marked in the code, so that one compiled pattern serves all."""
    spelling = name.replace("-", "_") if "SNAKE" in form else name
    marked = code.replace(spelling, _MARK)
    return list(re.finditer(form.replace("SNAKE", _MARK).replace("NAME", _MARK), marked, re.MULTILINE))


def _task_section(code: str) -> str:
    """The tasks of a JSON manifest, since a dependency may have the same name. Other text comes back whole."""
    try:
        manifest = json.loads(code)
        return json.dumps([manifest.get("scripts"), manifest.get("tasks")])
    except (ValueError, AttributeError, RecursionError):
        return code


def _values(expression: str) -> Iterator[str]:
    """An expression's strings, truth values and numbers, each in one spelling. Plain arithmetic is worked out."""
    rest, position = "", 0
    for literal in _LITERAL.finditer(expression := expression[:300]):
        rest, position = rest + expression[position : literal.start()] + " ", literal.end()
        if literal["comment"]:
            break
        yield from filter(None, [literal["text"] or (literal["flag"] or "").lower()])
    else:
        rest += expression[position:]
    yield from re.findall(_VERSION, rest)
    rest = re.sub(
        r"\b(\d{1,4}) ?\*\* ?(\d\d?)\b", lambda power: str(int(power[1]) ** int(power[2])), re.sub(_VERSION, "", rest)
    )
    if arithmetic := re.fullmatch(r"\(?([\d_. *]+?)(?:<< ?(\d\d?))?\)?", rest.strip(" ;,\r")):
        numbers = re.findall(_NUMBER, arithmetic[1])
        if numbers and "**" not in rest:
            yield f"{math.prod(map(_number, numbers)) * (1 << int(arithmetic[2] or 0)):.15g}"
            return
    yield from (f"{_number(number):.15g}" for number in re.findall(_NUMBER, rest))


def _number(written: str) -> float:
    return float(written.replace("_", ""))
