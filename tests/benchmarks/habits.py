"""Whether a backfill proposes what people repeat: `habits.py run DATA WORK`, then `habits.py score WORK`.

DATA has `sessions.tar.xz`, `files.txt` and `repeats.json`. While `run` waits, a model answers its prompts one after
the other with `WORK/next`. Two judges then get `WORK/judge-rows.txt` and `WORK/judge-repeats.txt`.
"""

import json
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

from model_exchange import apply, new_project, prepare, work_folder

TOKEN = 4  # characters
FEWEST_SESSIONS = 3
FIRST_ROWS = 20
NEXT = '''
"""With no argument, print the prompt that waits. With its NAME, first take the answer to it from stdin."""
import json, sys, time
from pathlib import Path
work = Path(sys.argv[0]).resolve().parent
if sys.argv[1:]:
    answer = sys.stdin.read()
    try:
        json.loads(answer)
    except ValueError as error:
        sys.exit(f"That is no JSON ({error}). Send it again.")
    if not (work / "prompts" / f"{sys.argv[1]}.txt").exists():
        sys.exit("No prompt has that name.")
    (work / "answer.tmp").write_text(answer)
    (work / "answer.tmp").rename(work / "answers" / f"{sys.argv[1]}.json")
while not (work / "done").exists():
    if waiting := [p for p in work.glob("prompts/*.txt") if not (work / "answers" / f"{p.stem}.json").exists()]:
        time.sleep(0.1)
        text = waiting[0].read_text()
        print(f"PROMPT {waiting[0].stem}")
        sys.exit(print(text if len(text) < 28_000 else f"It is too long to print. Read all of {waiting[0]}"))
    time.sleep(0.1)
print("DONE")
'''
ROWS = """\
Below are proposed entries for the memory of a software project, which its coding agents will be given. Each has the
words that it was drawn from. Judge each as the project's strict maintainer would:
keep (true to its quotes, of lasting use, and clear as it stands), reword (worth having, but not in these words),
or junk (passing, obvious, wrong or unsupported).
Write one line for each to {answer}: its number, a space, and keep, reword or junk.

"""
REPEATS = """\
Below are lessons that people gave a coding agent, then numbered rows. For each lesson, find every row that teaches it,
so that an agent who followed the row would not need to be told the lesson. A row that is only on the same topic does
not count. Write one line for each lesson to {answer}: its label, then the numbers of those rows, if any ("L3 7 52").

"""


def run(data, work):
    (work / "done").unlink(missing_ok=True)
    shutil.rmtree(work / "prompts", ignore_errors=True)  # So that they are this run's alone.
    prepare(work)
    (work / "next").write_text(f"#!{sys.executable} -S\n{NEXT}")
    (work / "next").chmod(0o755)
    try:
        service, sessions = project_of(data, work)
        result = service.candidates.extract(using="claude", max_calls=1000)
    finally:
        (work / "done").touch()
    replies = sum(len((work / "answers" / f"{path.stem}.json").read_text()) for path in work.glob("prompts/*.txt"))
    print(
        f"{sessions} sessions, {result['calls']} calls, {result['waitingSessions']} unread", *result["notes"], sep="\n"
    )
    sent, answered = (characters // TOKEN // sessions for characters in (result["characters"], replies))
    print(f"{sent + answered:,} tokens a session: {sent:,} of prompts and {answered:,} of replies")
    write_for_judges(service, json.loads((data / "repeats.json").read_text()), work)


def project_of(data, work):
    """The sessions, in a project that has their repository's paths as empty files."""
    service, root, folder = new_project(work, "project"), work / "projects/project", work / "projects/sessions"
    for name in (data / "files.txt").read_text().splitlines():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    subprocess.run(["git", "-C", root, "add", "-A"], check=True)
    with tarfile.open(data / "sessions.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    files = sorted(folder.glob("*.jsonl"))
    apply(service.evidence.sync(files))
    return service, len(files)


def write_for_judges(service, repeats, work):
    claims, with_quotes = [], []
    for number, row in enumerate(service.waiting.queue().rows, 1):
        shown = service.candidates.show(row.key)
        claims.append(f"{number}. {shown['assertion']}\n")
        quotes = (f"    {one['role']}: {json.dumps(one['quote'], ensure_ascii=False)}\n" for one in shown["evidence"])
        whose = "    (for this developer alone, on their own machine)\n" if shown["personal"] else ""
        with_quotes.append(claims[-1] + whose + "".join(quotes))
    common = [one for one in repeats if len({at["file"] for at in one["occurrences"]}) >= FEWEST_SESSIONS]
    lessons = [f"L{number}. {one['text']}\n" for number, one in enumerate(common, 1)]
    (work / "judge-rows.txt").write_text(ROWS.format(answer=work / "verdicts.txt") + "".join(with_quotes))
    (work / "judge-repeats.txt").write_text(
        "".join([REPEATS.format(answer=work / "matches.txt"), *lessons, "\n", *claims])
    )
    (work / "sizes.json").write_text(json.dumps({"rows": len(claims), "lessons": len(lessons)}))
    print(f"{len(claims)} rows and {len(lessons)} lessons wait for the judges")


def score(work):
    sizes = json.loads((work / "sizes.json").read_text())
    verdicts, matches = (
        {words[0]: words[1:] for line in (work / name).read_text().splitlines() if (words := line.split())}
        for name in ("verdicts.txt", "matches.txt")
    )
    assert (len(verdicts), len(matches)) == (sizes["rows"], sizes["lessons"]), "Every row and lesson needs a line."
    counts = Counter(words[0] for words in verdicts.values())
    print(", ".join(f"{name}: {count} ({count / len(verdicts):.0%})" for name, count in counts.most_common()))
    found = [list(map(int, rows)) for rows in matches.values() if rows]
    single, early = sum(len(rows) == 1 for rows in found), sum(min(rows) <= FIRST_ROWS for rows in found)
    print(f"Of {len(matches)} lessons: {len(found)} proposed, {single} on one row, {early} in the first {FIRST_ROWS}")


if __name__ == "__main__":
    if sys.argv[1] == "run":
        run(Path(sys.argv[2]), work_folder(sys.argv[3]))
    else:
        score(work_folder(sys.argv[2]))
