"""What a large model's audit finds: `audit.py DATA WORK`. The prompts in WORK need answers: see model_exchange.py."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from claim_pairs import bullets
from model_exchange import apply, new_project, prepare, work_folder

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.screening import one_line, screen


def acceptable(text):
    try:
        screen(one_line(text, 500, "It"), "It")
    except CompoundMemoryError:
        return False
    return True


def audited(work, name, texts):
    """The calls, the number of facts, and each pair of texts with its verdict."""
    service = new_project(work, name)
    apply(service.facts.add([text for text in dict.fromkeys(texts) if acceptable(text)]))
    values = {fact["handle"]: fact["value"] for fact in service.facts.listed()["items"]}
    report = service.health.audit(using="claude")
    return (
        report["calls"],
        len(values),
        {frozenset(map(values.get, one["refs"])): one["kind"] for one in report["findings"]},
    )


def main(data, work):
    prepare(work)
    pairs = [json.loads(line) for line in (data / "claims/claim-pairs.jsonl").read_text("utf-8").splitlines()]
    folders = sorted([*data.glob("documents/adr/*"), *data.glob("documents/instructions/*")])
    sets = {"pairs": [pair[side] for pair in pairs for side in "ab"]} | {path.name: bullets(path) for path in folders}
    with ThreadPoolExecutor(len(sets)) as pool:
        results = dict(zip(sets, pool.map(lambda item: audited(work, *item), sets.items()), strict=True))
    calls, facts, found = results.pop("pairs")
    print(f"{facts} facts as one project, {calls} call(s)")
    for kind in ("contradiction", "duplicate"):
        labelled = {frozenset((pair["a"], pair["b"])) for pair in pairs if pair["label"] == kind}
        said = {texts for texts, verdict in found.items() if verdict == kind}
        print(f"{kind}: recall {len(said & labelled)}/{len(labelled)}, precision {len(said & labelled)}/{len(said)}")
        for label, group in (("missed", labelled - said), ("not labelled", said - labelled)):
            for texts in group:
                print(f"  {label}: {' | '.join(sorted(texts))}")
    for name, (calls, facts, found) in results.items():
        print(f"{name}: {facts} bullets, {calls} call(s), {len(found)} alarm(s)")
        for texts, kind in found.items():
            print(f"  {kind}: {' | '.join(text[:150] for text in sorted(texts))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), work_folder(sys.argv[2]))
