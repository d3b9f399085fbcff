"""Times offline extraction: python tests/benchmarks/extraction_speed.py DATA_FOLDER"""

import json
import sys
import time
from pathlib import Path

from extraction_corpus import transcript_sessions

from compound_memory.core.candidates.extraction.model import Turn
from compound_memory.core.candidates.extraction.offline import extract

SYNC_BYTES = 200_000_000
AWKWARD = ("a", " ", "a ", "a. ", ".", "`", "``` ", "<a-b>", "<a ", '"', "*", "**a ", "- a\n", "\n", "a:", "yes ", "1.")
AWKWARD += ("ok, ", "(", "a\n\n", "Decision: a\n", "the issue is ", "We never use x. ", "a-", "another review ")


def seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def awkward_seconds(unit, size):
    text = unit * (size // len(unit))
    turns = [Turn("1", "assistant", text), Turn("2", "human", "yes"), Turn("3", "human", text)]
    start = time.process_time()
    sum(1 for _ in extract(turns))
    return time.process_time() - start


def main(data):
    sessions = transcript_sessions(data)
    files = [next((data / "transcripts").glob(f"*/{session.name}")).read_bytes() for session in sessions]
    lines = [line for file in files for line in file.splitlines() if line.strip()]
    scale = SYNC_BYTES / sum(map(len, files))
    text = sum(len(turn.text) for session in sessions for turn in session.turns)
    parsing = seconds(lambda: sum(1 for line in lines if json.loads(line)))
    extracting = seconds(lambda: [list(extract(session.turns)) for session in sessions])
    print(f"Extraction takes {extracting / parsing:.2f} of a json.loads pass over the same transcripts.")
    print(f"Scaled to 200 MB ({text * scale / 1e6:.1f} MB of messages): {extracting * scale:.2f} s.")
    print("A megabyte of one repeated piece, and its time against a quarter of it (4 is linear):")
    for unit in AWKWARD:
        quarter, whole = awkward_seconds(unit, 250_000), awkward_seconds(unit, 1_000_000)
        print(f"  {unit!r:20} {whole:5.2f} s  {whole / quarter:4.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
