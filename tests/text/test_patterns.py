import random
import re
import shlex

import pytest

from compound_memory.core.text.patterns import (
    added_lines,
    added_text,
    command_holds,
    fault_of_command,
    patch_edits,
    tool_commands,
)
from compound_memory.core.text.shell import simple_commands

PUSH = "git push origin main"
ACTS = [
    "make && {}",
    "false || {}; ls",
    "ls\n{}\n",
    "yes | {} 2>&1 | tail -3",
    "(cd app; {}) &",
    "{{ {}; }} >log",
    'echo "done: $({})"',
    "x=`{}`",
    "diff <({}) a",
    "for a in 1 2; do {}; done",
    "if ! {}; then exit 1; fi",
    "case $a in x|y) ls;; *) {};; esac",
    "ship() {{ {}; }}; ship",
    "function ship {{ {}; }}; ship",
    ">log A=1 B='x y' {}",
    "env -u A B=1 sudo -u ci time timeout -s KILL 5m {}",
    "echo a | xargs -I {{}} -n 1 {}",
    "find . -name a -exec {} \\;",
    "/bin/bash -lc '{}'",
    'sudo sh -e -o pipefail -c "ls; {}"',
    "bash -euo pipefail -c '{}'",
    "eval '{}'",
    "bash <<'EOF'\n{}\nEOF",
    "cat <<EOF >a\nit's ( odd\nEOF\n{}",
    "cat <<-A <<'B'\n\tA\nB\n{}",
    "git commit -m \"$(cat <<'EOF'\nDon't :)\nEOF\n)\" && {}",
    "ls # it's fine\n{}",
    "echo $((1 << 2)) a#b ${{#c}}\n{}",
    "/usr/bin/{}",
    "uv run --with a {}",
]
MENTIONS = [
    'git commit -m "{}"',
    "echo {}",
    "echo 'a; {}'",
    'echo "a \\" && {}"',
    "echo '$({})'",
    'echo "\\`{}\\`"',
    "echo $'it\\'s; {}'",
    "ls # ; {}",
    "cat <<EOF\n{}\nEOF",
    "cat <<EOF\n  EOF\n{}\nEOF",
    "cat >a <<'EOF'\n$({})\nEOF",
    "git commit -m \"$(cat <<'EOF'\n{}\nEOF\n)\"",
    "grep bash <<< '{}'",
    "steps=({})",
    "for a in {}; do ls; done",
    "command -v {}",
    "python3 -c '{}'",
    "echo a \\\n {}",
]


def holds(pattern, line):
    return command_holds(pattern, simple_commands(line))


@pytest.mark.parametrize("form", ACTS + MENTIONS)
def test_an_act_holds_and_a_mention_does_not(form):
    assert holds("git push main", form.format(PUSH)) == (form in ACTS)


@pytest.mark.parametrize(
    ("pattern", "line", "other"),
    [
        ("git push main", "git -C app push -u origin 'main'", "git push origin main-fix"),
        ("git push main", "git push \\\n origin main", "git push origin; ls main"),
        ("git push main", "B=main; git push origin $B", "git push origin >main"),
        ("git push main", ["bash", "-lc", PUSH], ["echo", PUSH]),
        ("git push main", PUSH, "git main push"),
        ("git push *:main", "git push origin HEAD:main", PUSH),
        ("git push --force", "git push --force", "git push --force=a --force-with-lease"),
        ("gh pr create !--draft", "gh pr create -t '--draft x'", "gh pr create --draft"),
        ("gh pr create !--draft", "gh pr create --drafts=1", "gh pr create --draft=true"),
        ("tools/seed !DRY=1", "./tools/seed", "DRY=1 tools/seed"),
        ("tools/seed !DRY=1", "(export DRY=1); tools/seed", "export DRY=1; tools/seed"),
        ("tools/seed !DRY=1", "DRY=1 ls; bash tools/seed", "env DRY=1 bash -c tools/seed"),
        ("./tools/seed", "cd tools && ./seed", "cat tools/seed; mytools/seed; bash -n tools/seed"),
        ("pytest !uv", "python3.12 -m pytest", "uv run pytest"),
        ("sudo", "sudo ls", "man sudo"),
        ("pip* install", "pip3 install a", "pip3 uninstall a"),
    ],
)
def test_the_words_of_a_command(pattern, line, other):
    assert fault_of_command(pattern) is None and holds(pattern, line) and not holds(pattern, other)


def test_a_command_can_be_an_mcp_tool():
    call = tool_commands("mcp__github__merge_pr")
    assert all(command_holds(one, call) for one in ("mcp__github__merge_pr", "mcp__github__*", "merge_pr"))
    assert not any(command_holds(one, call) for one in ("mcp__gitlab__merge_pr", "merge", "merge_pr main"))


def test_quoting_keeps_any_words_and_no_line_breaks_the_reader():
    rng = random.Random(1)
    pieces = [*" \n\t\\'\"`$;&|()<>{}#=*é", "<<", "$(", "EOF", "bash -c ", "case a in ", "sudo ", "eval ", "a"]
    for _ in range(3000):
        words = ["run", *("".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(3))]
        line = shlex.join(words)
        assert [list(one.words) for one in simple_commands(line)] == [words]
        assert list(simple_commands(shlex.join(["sh", "-c", line]))[1].words) == words
        assert all(one.words for one in simple_commands("".join(rng.choices(pieces, k=20))))


@pytest.mark.parametrize("piece", ["$(", '"$(', "(", "sudo ", "eval ", "a=$a$a; ", "bash <<A\n", "`", "a=1 "])
def test_deep_nesting_is_read_without_recursing_far(piece):
    assert not holds("git", piece * 3000)


def test_a_variable_cannot_multiply_the_work():
    assert len(simple_commands("a='eval $a; eval $a; eval $a; eval $a; eval $a; eval $a'; eval $a")) < 1000


def test_text_is_found_where_a_regular_expression_would_find_it():
    rng = random.Random(2)
    edge = r"(?:(?<!\w)|(?!\w))"
    for _ in range(5000):
        pattern, line = "".join(rng.choices("ab_. *", k=rng.randrange(1, 5))), "".join(rng.choices("ab_. ", k=8))
        if pattern.strip("*"):
            wanted = re.search(edge + ".*".join(map(re.escape, pattern.split("*"))) + edge, line)
            assert (added_text(pattern, "", line) is not None) == bool(wanted), (pattern, line)


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        ("a", "a|print(1)|pprint(2)", [1]),
        ("print(1)|a|b", "a|b|    print(1)", []),
        ("a|print(1)", "a|print(2)", []),
        ("a|print(1)", "a|print(1); print(2)", [1]),
        ("a|b|print(1)", "a|print(1)|b|print(1)", [1]),
        ("a|b|print(1)", "a|print(3)|b|print(2)", [1]),
        ("a|print(1)|b|c", "a|b|c|print(2)", [3]),
    ],
)
def test_only_what_an_edit_adds_counts(old, new, added):
    assert added_lines("print(", old.split("|"), new.split("|")) == added


def test_a_patch_adds_only_its_own_lines():
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n print(1)\n+x\n*** Add File: c\n+print(2)\n"
    added = {path: added_text("print(", old, new) for path, old, new in patch_edits(patch)}
    assert added == {"b": None, "c": "print(2)"}
