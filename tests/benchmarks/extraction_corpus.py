"""Loads the labelled sentences that the statement model learns from and is measured on."""

import csv
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from compound_memory.core.candidates.extraction.features import features
from compound_memory.core.candidates.extraction.model import Turn
from compound_memory.core.candidates.extraction.prose import prose_spans
from compound_memory.core.candidates.extraction.scoring import parse_weights
from compound_memory.core.candidates.extraction.statements import Listener
from compound_memory.core.evidence.transcripts.reading import Reading, detect

OWN_DATA = Path(__file__).with_name("extraction_data")
NOT_REAL = ("toolpath-", "agent-sessions-")


@dataclass(frozen=True)
class Example:
    features: frozenset
    target: float
    weight: float
    source: str | None = None  # Sources other than real sessions get a base rate of their own.


@dataclass
class Session:
    name: str
    turns: list = field(default_factory=list)
    durable: list = field(default_factory=list)  # (turn id, start, end)
    unsure: list = field(default_factory=list)


def overlaps(places, turn, start, end):
    return [place for place in places if place[0] == turn and start < place[2] and place[1] < end]


def labelled_sessions(data):
    sessions = {}
    for number, line in enumerate((data / "durable/messages.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        session = sessions.setdefault(row["session"], Session(row["session"]))
        turn = Turn(str(number), "human", row["text"])
        session.turns += [Turn(f"before {number}", "assistant", row["before"]), turn]
        for places, labels in ((session.durable, row["durable"]), (session.unsure, row["unsure"])):
            for label in labels:
                words = label if isinstance(label, str) else label["text"]
                start = turn.text.index(words)
                places.append((turn.id, start, start + len(words)))
    return list(sessions.values())


def digest(sentence):
    return hashlib.sha256(" ".join(sentence.split()).encode()).hexdigest()[:12]


def transcript_sessions(data):
    """The real Claude Code and Codex transcripts. Their labels name sentences by digest, to hold none of the text."""
    labels = parse_weights((OWN_DATA / "transcript_labels.tsv").read_text("utf-8"))
    sessions = []
    for path in sorted(path for tool in ("claude-code", "codex") for path in (data / "transcripts" / tool).iterdir()):
        if path.name.startswith(NOT_REAL):
            continue
        turns = [Turn(m.key, m.role, m.text, authored=m.authored) for m in Reading(path, detect(path))]
        session = Session(path.name, turns)
        for turn, statement in human_statements(turns):
            if label := labels.get(digest(statement.words)):
                (session.durable if label == 1 else session.unsure).append((turn.id, statement.start, statement.end))
        sessions.append(session)
    return sessions


def human_statements(turns):
    listener, before = Listener(), ""
    for turn in turns:
        if turn.role == "human":
            for statement in listener.statements(turn.text, prose_spans(turn), before):
                yield turn, statement
        before = turn.text if turn.role == "assistant" else ""


def session_examples(session):
    examples = []
    for turn, statement in human_statements(session.turns):
        place = (turn.id, statement.start, statement.end)
        if overlaps(session.durable, *place):
            examples.append(Example(frozenset(statement.features), 1, 1))
        elif overlaps(session.unsure, *place):
            examples.append(Example(frozenset(statement.features), 0.5, 0.5))
        else:
            examples.append(Example(frozenset(statement.features), 0, 1))
    return examples


def written_sentences():
    lines = (OWN_DATA / "sentences.txt").read_text("utf-8").splitlines()
    return [(line[2:], line[0] == "+") for line in lines if line[0] in "+-"]


def background_examples(data):
    """What every fold trains on. CONDEC's decisions are often one-off orders, so they count for little."""
    examples = [Example(frozenset(features(text)), durable, 0.5, "written") for text, durable in written_sentences()]
    with (data / "claims/CONDEC-NLP4RE2021.csv").open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            examples.append(Example(frozenset(features(row["sentence"])), int(row["isDecision"]), 0.02, "condec"))
    return examples
