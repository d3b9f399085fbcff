"""The simple commands that a shell line runs. The line is only read, in linear time, and any text can be read.

What is quoted, commented out or in a here-document is a mention, unless a shell is given it to run.
Hooks read every command with this, so it imports nothing that Python has not loaded already.
"""

from __future__ import annotations

import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SHELLS = frozenset(("bash", "dash", "ksh", "sh", "zsh"))
# What runs the command that follows it, each with those of its options that take a value.
_WRAPPERS = {
    "bundle exec": "",
    "bunx": "-p --package",
    "command": "",
    "env": "-C -u --chdir --unset",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "npm exec": "-p -w --package --workspace",
    "npx": "-p --package",
    "pipenv run": "",
    "pnpm dlx": "--package",
    "pnpm exec": "",
    "poetry run": "",
    "setsid": "",
    "stdbuf": "-e -i -o",
    "sudo": "-C -D -g -h -p -u --group --user",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "uv run": "-p --directory --env-file --extra --group --package --project --python --with",
    "uvx": "-p --from --python --with",
    "xargs": "-a -d -E -I -L -n -P -s",
}
# These run the script or module that follows them, unless they are given code, or only check it.
_INTERPRETERS = {"python": "-W -X", "node": "-r --import --require", "ruby": "-I -r", "source": "", ".": ""}
_RUNS_NO_SCRIPT = {"python": "-c -", "node": "-c -e -p --check --eval -", "ruby": "-c -e -", "command": "-v -V"}
_KEYWORDS = frozenset(("!", "{", "}", "do", "done", "elif", "else", "esac", "fi", "if", "then", "until", "while"))
_SPECIAL = frozenset(" \t\r\n\\'\"`$;&|()<>")
_MAX_DEPTH = 12
_MAX_VALUE = 200


class Command:
    """A program and its arguments, unquoted. `sudo make` is two of these, `sudo make` and `make`."""

    def __init__(self, words: Sequence[str], prefix: Sequence[str] = (), folder: str = "") -> None:
        self.words = words
        self.prefix = prefix  # its variables, and the words of what wraps it
        self.folder = folder  # where the line's own `cd` has led
        self.redirected: Sequence[str] = ()
        self.is_wrapper = False

    @property
    def name(self) -> str:
        return self.words[0].rpartition("/")[2]

    def __repr__(self) -> str:
        return f"Command({self.words})"


def simple_commands(line: str | Sequence[str]) -> list[Command]:
    """The commands of a shell line or of an argument list, in the order in which they start."""
    reader = _Reader(line if isinstance(line, str) else "", [], 0)
    if isinstance(line, str):
        reader.read_commands()
    elif line:
        reader.run(Command(line))
    return reader.found


class _Reader:
    def __init__(self, text: str, found: list[Command], depth: int) -> None:
        self.text, self.at, self.found, self.depth = text, 0, found, depth
        self.folder = ""
        self.exported: Sequence[str] = ()
        self.values: dict[str, str] = {}
        # For each here-document that starts on the next line: its end, its indent, whether it expands, its command.
        self.documents: list[tuple[str, str, bool, list[str]]] = []

    def read_commands(self, *, until_closed: bool = False) -> None:
        text = self.text
        words: list[str] = []
        files: list[str] = []
        subshells: list[tuple[str, Sequence[str]]] = []
        in_case_label = False
        while self.at < len(text):
            letter, pair = text[self.at], text[self.at : self.at + 2]
            if letter in " \t\r" or pair == "\\\n":
                self.at += 2 if letter == "\\" else 1
            elif letter == "#":
                self.at = self._next("\n")
            elif (letter in "<>" and pair[1:] != "(") or pair == "&>":
                self._redirection(words, files)
            elif pair == "((" and words in ([], ["for"]):
                self._skip_brackets("(", ")")
            elif letter in "\n;&|()":
                self.at += 1
                if in_case_label:
                    in_case_label, words = letter != ")", []
                    continue
                if letter == "(" and text.startswith(")", self.at):  # A function's name is no call of it.
                    self.at, words = self.at + 1, []
                    continue
                self._finish(words, files)
                words, files, in_case_label = [], [], pair == ";;"
                if letter == "\n":
                    self._read_documents()
                elif letter == "(":
                    subshells.append((self.folder, self.exported))
                elif letter == ")" and subshells:
                    self.folder, self.exported = subshells.pop()
                elif letter == ")" and until_closed:
                    return
            else:
                word, is_quoted = self._word()
                if not words and not is_quoted and word in _KEYWORDS:
                    in_case_label = in_case_label and word != "esac"
                elif not (word.isdigit() and text.startswith(("<", ">"), self.at)):
                    words += [word] if is_quoted or is_variable(word) else word.split()
                if len(words) == 3 and words[::2] == ["case", "in"]:
                    in_case_label, words = True, []
                elif len(words) == 2 and words[0] == "function":
                    words = []
        self._finish(words, files)

    def run(self, command: Command, wrappers: int = 0) -> None:
        """Note a command, and whatever it runs in its turn."""
        self.found.append(command)
        words, name = command.words, command.name
        if name in SHELLS:
            at = _after_options(words, 1, "-o -O -eo -euo -euxo")
            flags = "".join(word for word in words[1:at] if not word.startswith("--"))
            if "c" in flags and at < len(words):
                command.is_wrapper = True
                self._inner(words[at], command.prefix).read_commands()
            start = len(words) if "c" in flags or "n" in flags else at
        elif name == "eval":
            self._inner(" ".join(words[1:]), command.prefix).read_commands()
            return
        else:
            start = _start_of_wrapped(words, name)
        if start < len(words) and wrappers < _MAX_DEPTH:
            command.is_wrapper = True
            self.run(Command(words[start:], (*command.prefix, *words[:start]), command.folder), wrappers + 1)

    def _finish(self, words: list[str], files: list[str]) -> None:
        start = next((at for at, word in enumerate(words) if not is_variable(word)), len(words))
        variables, words = words[:start], words[start:]
        if words[:1] == ["export"]:
            variables = words[1:]
            self.exported = (*self.exported, *variables)[-_MAX_VALUE:]
        if not words or words[0] == "export":
            pairs = (variable.partition("=") for variable in variables)
            self.values.update({name: value[:_MAX_VALUE] for name, equals, value in pairs if equals})
        if words and words[0] not in ("for", "select"):
            command = Command(words, (*self.exported, *variables), self.folder)
            command.redirected = files
            self.run(command)
            if words[0] in ("cd", "pushd") and len(words) > 1 and len(self.folder) < _MAX_VALUE:
                self.folder = posixpath.join(self.folder, words[-1])

    def _word(self) -> tuple[str, bool]:
        """The next word, and whether any of it was quoted."""
        text, parts, is_quoted = self.text, [], False
        while self.at < len(text):
            start, letter, pair = self.at, text[self.at], text[self.at : self.at + 2]
            if letter not in _SPECIAL:
                while self.at < len(text) and text[self.at] not in _SPECIAL:
                    self.at += 1
                parts.append(text[start : self.at])
            elif letter == "\\":
                parts.append(pair[1:].strip("\n"))
                self.at, is_quoted = self.at + 2, True
            elif letter == "'":
                self.at += 1
                parts.append(text[self.at : (end := self._next("'"))])
                self.at, is_quoted = end + 1, True
            elif letter == '"' or pair == "$'":
                self.at += 1 if letter == '"' else 2
                parts.append(self._quoted(text[self.at - 1]))
                is_quoted = True
            elif letter in "$`" or pair in ("<(", ">("):
                parts.append(self._expansion())
            elif letter == "(" and parts and parts[-1].endswith("="):  # An array's items are no command.
                self._skip_brackets("(", ")")
            else:
                break
        return "".join(parts), is_quoted

    def _quoted(self, closer: str) -> str:
        text, parts = self.text, []
        while self.at < len(text) and (letter := text[self.at]) != closer:
            if letter in "$`" and closer not in ("'", "`"):
                parts.append(self._expansion())
            elif letter == "\\" and (escaped := text[self.at + 1 : self.at + 2]) in ("$", "`", "\\", "\n", closer):
                parts.append(escaped.strip("\n"))
                self.at += 2
            else:
                parts.append(letter)
                self.at += 1
        self.at += 1
        return "".join(parts)

    def _expansion(self) -> str:
        """Read what starts with `$`, a backtick or `<(`. Only a variable that this line has set has a known value."""
        text, start = self.text, self.at
        self.at += 1
        if text[start] == "`":
            self._inner(self._quoted("`"), self.exported).read_commands()
            return "$()"
        if text.startswith("(", self.at):
            if text.startswith("((", self.at) or self.depth >= _MAX_DEPTH:
                self._skip_brackets("(", ")")
            else:
                inner = self._inner(text, self.exported)
                inner.at = self.at + 1
                inner.read_commands(until_closed=True)
                self.at = inner.at
            return "$()"
        if text.startswith("{", self.at):
            self._skip_brackets("{", "}")
        else:
            while self.at < len(text) and (text[self.at].isalnum() or text[self.at] == "_"):
                self.at += 1
        written = text[start : self.at]
        return self.values.get(written.strip("${}"), written)

    def _redirection(self, words: list[str], files: list[str]) -> None:
        text, start = self.text, self.at
        while self.at < len(text) and text[self.at] in "<>&|":
            self.at += 1
        operator = text[start : self.at]
        indent = "\t" if operator == "<<" and text.startswith("-", self.at) else ""
        self.at += len(indent)
        while text.startswith((" ", "\t"), self.at):
            self.at += 1
        target, is_quoted = self._word()
        if operator == "<<":
            self.documents.append((target, indent, not is_quoted, words))
        elif operator != "<<<":
            files.append(target)
        elif _runs_its_input(words):
            self._inner(target, self.exported).read_commands()

    def _read_documents(self) -> None:
        for last_line, indent, expands, words in self.documents:
            lines = []
            while self.at < len(self.text):
                line = self.text[self.at : self._next("\n")]
                self.at += len(line) + 1
                if line.lstrip(indent).rstrip("\r") == last_line:
                    break
                lines.append(line)
            body = self._inner("\n".join(lines), self.exported)
            if _runs_its_input(words):
                body.read_commands()
            elif expands:
                body._quoted("")
        self.documents = []

    def _inner(self, text: str, prefix: Sequence[str]) -> _Reader:
        inner = _Reader(text if self.depth < _MAX_DEPTH else "", self.found, self.depth + 1)
        inner.folder, inner.exported = self.folder, prefix[-_MAX_VALUE:]
        if text is self.text:  # A value that was expanded into a script is not expanded again, so it cannot multiply.
            inner.values = self.values
        return inner

    def _next(self, letter: str) -> int:
        found = self.text.find(letter, self.at)
        return len(self.text) if found < 0 else found

    def _skip_brackets(self, opener: str, closer: str) -> None:
        depth = 0
        while self.at < len(self.text):
            letter = self.text[self.at]
            self.at += 1
            if letter == opener:
                depth += 1
            elif letter == closer and (depth := depth - 1) == 0:
                return


def is_variable(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _runs_its_input(words: list[str]) -> bool:
    """Whether these words end in a shell that is given no script."""
    last = next((word for word in reversed(words[-_MAX_DEPTH:]) if not word.startswith("-")), "")
    return last.rpartition("/")[2] in SHELLS and (words[0] == last or words[0] in _WRAPPERS)


def _start_of_wrapped(words: Sequence[str], name: str) -> int:
    """Where the command starts that this one runs. Past the end if there is none."""
    if name == "find":
        return next((at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")), len(words))
    name = "python" if name.rstrip("0123456789.") == "python" else name
    if len(words) > 1 and (runner := f"{name} {words[1]}") in _WRAPPERS:
        return _after_options(words, 2, _WRAPPERS[runner])
    if (valued := _WRAPPERS.get(name, _INTERPRETERS.get(name))) is None:
        return len(words)
    at = _after_options(words, 1, valued)
    if any(option in words[1:at] for option in _RUNS_NO_SCRIPT.get(name, "").split()):
        return len(words)
    return at + 1 if name == "timeout" else at


def _after_options(words: Sequence[str], at: int, valued: str) -> int:
    takes_value = valued.split()
    while at < len(words) and (words[at].startswith("-") or is_variable(words[at])):
        at += 2 if words[at] in takes_value else 1
    return at
