"""The lessons that a large model writes from real sessions: `lessons.py DATA WORK [tuning]`.

Someone, or some model, answers the prompts in WORK (see model_exchange.py). The claims then go, shuffled, to
`WORK/to-judge.txt`. With `WORK/verdicts.txt` (a number and keep, reword or junk on each line), a second run scores
them. The prompt was written on the `tuning` sessions alone.
"""

import hashlib
import json
import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from model_exchange import apply, new_project, prepare, work_folder

from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.prose import LIST_MARK, prose_spans
from compound_memory.core.evidence.transcripts.reading import Reading, detect
from compound_memory.core.text.sentences import sentence_spans

TOKEN = 4  # characters
NOT_REAL = ("toolpath-", "agent-sessions-")
DURABLE = Path(__file__).with_name("lessons_durable.txt")


@dataclass
class Session:
    name: str
    turns: list = field(default_factory=list)
    durable: list = field(default_factory=list)  # (turn id, start, end)


def labelled_sessions(data):
    sessions = {}
    for number, line in enumerate((data / "durable/messages.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        session = sessions.setdefault(row["session"], Session(row["session"]))
        turn = Turn(str(number), "human", row["text"])
        session.turns += [Turn(f"before {number}", "assistant", row["before"]), turn]
        for label in row["durable"]:
            words = label if isinstance(label, str) else label["text"]
            start = turn.text.index(words)
            session.durable.append((turn.id, start, start + len(words)))
    return list(sessions.values())


def transcript_sessions(data):
    """The real Claude Code and Codex transcripts. Their labels name sentences by digest, to hold none of the text."""
    labels = set(DURABLE.read_text("utf-8").splitlines())
    for path in sorted(path for tool in ("claude-code", "codex") for path in (data / "transcripts" / tool).iterdir()):
        if not path.name.startswith(NOT_REAL):
            turns = [Turn(m.key, m.role, m.text, authored=m.authored) for m in Reading(path, detect(path))]
            yield Session(path.name, turns, [place for place, digest in typed_sentences(turns) if digest in labels])


def typed_sentences(turns):
    for turn in (turn for turn in turns if turn.role == "human"):
        text = turn.text.replace("\n", " ").replace("\r", " ")
        for first, last in prose_spans(turn):
            mark = LIST_MARK.match(text, first, last)
            for start, end in sentence_spans(text, mark.end() if mark else first, last):
                yield (turn.id, start, end), hashlib.sha256(" ".join(text[start:end].split()).encode()).hexdigest()[:12]


def labelled_words(sessions):
    texts = {turn.id: turn.text for session in sessions for turn in session.turns}
    return [(texts[turn], start, end) for session in sessions for turn, start, end in session.durable]


def as_transcript(session, folder):
    """The labelled set has the person's messages, and only the end of each of the assistant's."""
    path = folder / f"{session.name}.json"
    roles = {"human": "user", "assistant": "assistant"}
    path.write_text(
        json.dumps([{"role": roles[turn.role], "content": turn.text} for turn in session.turns if turn.text])
    )
    return path


def distil(work, name, files):
    service = new_project(work, name)
    apply(service.evidence.sync(files))
    cost = service.candidates.extract(using="claude", max_calls=1000)
    rows = [row for row in service.waiting.queue().rows if row.method == "model"]
    return cost, [service.candidates.show(row.key) for row in rows]


def quoted_share(labels, claims):
    """A labelled sentence counts when a claim quotes some of its words, in that place."""
    quotes = [quote["quote"] for claim in claims for quote in claim["evidence"] if quote["role"] == "human"]
    missed = [
        text[start:end]
        for text, start, end in labels
        if not any(
            found.start() < end and start < found.end() for q in quotes for found in re.finditer(re.escape(q), text)
        )
    ]
    return f"{len(labels) - len(missed)} of {len(labels)}", missed


def main(data, work, tuning):
    prepare(work)
    whole = [session for n, session in enumerate(transcript_sessions(data)) if (n % 5 == 1) == tuning]
    parts = [s for n, s in enumerate(s for s in labelled_sessions(data) if s.durable) if (n % 3 == 1) == tuning]
    projects = {}
    for session in whole:
        (path,) = data.glob(f"transcripts/*/{session.name}")
        projects.setdefault(session.name.split("-")[0], []).append(path)
    # Their sessions come from several repositories, and would wait on each other in one project.
    projects |= {f"part-{session.name}": [as_transcript(session, work / "projects")] for session in parts}
    with ThreadPoolExecutor(len(projects)) as pool:
        results = dict(zip(projects, pool.map(lambda item: distil(work, *item), projects.items()), strict=True))
    of_whole = {name: result for name, result in results.items() if not name.startswith("part-")}
    claims = [claim | {"project": name} for name, (_, found) in of_whole.items() for claim in found]
    calls, characters = (sum(cost[key] for cost, _ in of_whole.values()) for key in ("calls", "characters"))
    print(f"{len(whole)} sessions, {calls} calls, {characters // TOKEN // len(whole):,} tokens a session")
    print(f"{len(claims)} rows, by {dict(Counter(claim['saidBy'] for claim in claims))}")
    everything = [claim for _, found in results.values() for claim in found]
    for name, sessions in (("whole sessions", whole), (f"{len(parts)} sessions of the labelled set", parts)):
        share, missed = quoted_share(labelled_words(sessions), everything)
        print(f"labelled sentences quoted, {name}: {share}", *(f"  missed: {words}" for words in missed), sep="\n")
    random.Random(0).shuffle(claims)
    lines = [f"{number}. [{claim['project']}] {claim['assertion']}\n" for number, claim in enumerate(claims, 1)]
    (work / "to-judge.txt").write_text("".join(lines))
    if (work / "verdicts.txt").exists():
        verdicts = Counter(line.split()[1] for line in (work / "verdicts.txt").read_text().splitlines() if line.strip())
        assert verdicts.total() == len(claims), "Every claim needs a verdict."
        print({name: f"{count} ({count / len(claims):.0%})" for name, count in verdicts.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), work_folder(sys.argv[2]), sys.argv[3:] == ["tuning"])
