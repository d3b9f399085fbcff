"""Measures offline extraction: python tests/benchmarks/extraction.py DATA_FOLDER

Every figure comes from `extract` at the shipped threshold, with weights trained without the session being scored.
"""

import itertools
import sys
from collections import Counter
from pathlib import Path

from extraction_corpus import background_examples, labelled_sessions, overlaps, session_examples, transcript_sessions
from extraction_train import train

from compound_memory.core.candidates.extraction.offline import extract

FOLDS = 10
BANDS = (0, 0.25, 0.4, 0.6, 1.01)


def cross_validated(sessions, background):
    examples = [session_examples(session) for session in sessions]
    claims = {}
    for fold in range(FOLDS):
        seen = [example for index, some in enumerate(examples) if index % FOLDS != fold for example in some]
        weights = train(background + seen)
        for session in sessions[fold::FOLDS]:
            claims[session.name] = list(extract(session.turns, weights))
    return claims


def judged(session, claims):
    """Each human claim with the durable sentences it quotes. Claims on an unsure sentence are left out."""
    for claim in claims:
        place = (claim.spans[0].turn, claim.spans[0].start, claim.spans[0].end)
        hits = overlaps(session.durable, *place)
        if claim.said_by == "human" and (hits or not overlaps(session.unsure, *place)):
            yield claim, hits


def report(title, sessions, claims):
    verdicts = [verdict for session in sessions for verdict in judged(session, claims[session.name])]
    found = len({hit for _, hits in verdicts for hit in hits})
    durable = sum(len(session.durable) for session in sessions)
    right = sum(bool(hits) for _, hits in verdicts)
    methods = Counter(claim.method for session in sessions for claim in claims[session.name])
    print(f"{title}: {len(sessions)} sessions")
    print(f"  recall     {found / durable:.2f} ({found} of {durable})")
    print(f"  precision  {right / len(verdicts):.2f} ({right} of {len(verdicts)})")
    print(f"  a session  {methods.total() / len(sessions):.1f} candidates {dict(methods)}")
    for low, high in itertools.pairwise(BANDS):
        if band := [(claim.confidence, bool(hits)) for claim, hits in verdicts if low <= claim.confidence < high]:
            said, was = (sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"  mean confidence {said:.2f}: {was:.2f} durable, of {len(band)}")


def main(data):
    labelled, transcripts = labelled_sessions(data), transcript_sessions(data)
    claims = cross_validated(labelled + transcripts, background_examples(data))
    report("Labelled messages", labelled, claims)
    report("Claude Code and Codex transcripts", transcripts, claims)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
