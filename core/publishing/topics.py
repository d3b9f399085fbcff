"""Filing new rules under the topics that their cues share, and naming each topic's files once.

The file is the memory of its layout: a line under a topic, or under a person's own heading, stays there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from statistics import mode

from compound_memory.core.documents.published import Part, escaped
from compound_memory.core.facts.facts import handle_for
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.publishing.layout import BY_TASK, WORKING_RULES, is_topic, place_mark
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.globs import matches
from compound_memory.core.text.terms import WEAK_WORDS, Analyzer


def filed(snapshot: Snapshot, new: Sequence[Part], lines: Sequence[Part], loose: Sequence[Part]) -> dict[Part, Part]:
    """The line that each new rule becomes among `lines`, in order, and each `loose` line that now has a topic."""
    wanted, homes = set(map(place_mark, new)), defaultdict[str, Counter[tuple[str, str]]](Counter)
    for line in lines:
        if place_mark(line) in wanted and (line.heading in WORKING_RULES or is_topic(line.heading)):
            homes[place_mark(line)][line.heading, line.label] += 1
    places = {rule: home.most_common(1)[0][0] for rule in new if (home := homes[place_mark(rule)])}
    if rest := [rule for rule in new if rule not in places and rule.heading not in WORKING_RULES]:
        headings = dict.fromkeys(line.heading for line in lines if is_topic(line.heading))
        for title, rules in _topics(snapshot, rest, loose, headings).items():
            places |= dict.fromkeys(rules, (title, ""))
    moved = {rule: Part("rule", "", *place, rule.words, place_mark(rule)) for rule, place in places.items()}
    return moved | {rule: rule for rule in new if rule not in moved}


def paths_of(snapshot: Snapshot, rules: Iterable[Part]) -> list[str]:
    """The paths that these lines leave unsaid, less those that another of them covers."""
    scopes = ((one, scope_of(snapshot, handle_for(one.words))) for one in rules if not one.label)
    said = {(glob, _is_said(glob, rule)) for rule, scope in scopes for glob in scope.paths}
    globs = {glob for glob, _ in said}
    widest = (glob for glob in globs if not any(matches(one, glob) and not matches(glob, one) for one in globs))
    return sorted(re.sub(r"(?<=/)\*\*$", "", glob) for glob in widest if (glob, False) in said)


def _is_said(glob: str, rule: Part) -> bool:
    """Whether the line or its heading names the path, or the kind of file, as "Go" does `**/*.go`."""
    kind = re.match(r"\*[*/._]*([a-z]+)", glob)
    name = rf"(?i)\b{kind[1]}s?\b" if kind else rf"(?<![\w/.]){re.escape(glob.removesuffix('**'))}(?!\w)"
    return bool(re.search(name, f"{rule.heading} {rule.words}"))


def cue_under(snapshot: Snapshot, heading: str, lines: Iterable[Part]) -> str | None:
    """The commonest of a section's cues that its heading names."""
    cues = Counter(scope_of(snapshot, handle_for(one.words)).when or "" for one in lines if one.heading == heading)
    terms = _terms({heading, *cues})
    return next((cue for cue, _ in cues.most_common() if terms[cue].keys() & terms[heading]), None)


def _topics(
    snapshot: Snapshot, new: Sequence[Part], loose: Sequence[Part], headings: Collection[str]
) -> dict[str, list[Part]]:
    """The rules of each topic. Those that hold all over the project come first, and those about some files last."""
    scopes = {rule: scope_of(snapshot, handle_for(rule.words)) for rule in (*new, *loose)}
    cues = {rule: re.sub(r"(?i)^when ", "", scope.when or "").rstrip(".:") for rule, scope in scopes.items()}
    terms = _terms({*cues.values(), *headings, *(" ".join(scope.paths) for scope in scopes.values())})
    titles = {term: title for title in reversed(list(headings)) for term in terms[title]}
    sharing, topics = defaultdict[str, list[Part]](list), defaultdict[str, list[Part]](list)
    for rule, cue in cues.items():
        for term in terms[cue] or filter(None, [cue]):
            sharing[term].append(rule)
    leads, left = Counter(term for cue in cues.values() for term in list(terms[cue])[:1]), dict.fromkeys(scopes)
    linking = {term for term, rules in sharing.items() if len({cues[rule] for rule in rules}) > 1}
    for term in sorted(sharing, key=lambda term: (term not in titles, term not in linking, -leads[term], term)):
        rules = [rule for rule in sharing[term] if rule in left]
        # To move a line is a change that other branches may run into, so that waits for a third.
        fewest = 3 if any(rule.written for rule in rules) else 2
        if len(rules) >= fewest and not all(rule.written for rule in rules):
            said = Counter(cues[rule] for rule in rules)
            name = max(said) if len(said) == 1 else mode(terms[cues[rule]][term] for rule in rules)
            titles.setdefault(term, escaped(name[0].upper() + name[1:]))
            rules.sort(key=lambda rule: (bool(scopes[rule].paths), -said[cues[rule]], cues[rule]))
        else:
            rules = [rule for rule in rules if not rule.written]
        if rules and is_topic(titles.get(term, BY_TASK)):
            topics[titles[term]] += rules
            left = {rule: None for rule in left if rule not in rules}
    by_paths = {scopes[rule].paths: title for title, rules in topics.items() for rule in rules}
    for rule in left:
        if (paths := scopes[rule].paths) and not (rule.written or cues[rule]):
            named = [titles[term] for term in terms[" ".join(paths)] if term in titles]
            if title := next(filter(is_topic, reversed(named)), by_paths.get(paths)):
                topics[title].append(rule)
    narrow = {rule for rule, scope in scopes.items() if not all(path.startswith("*") for path in scope.paths)}
    pairs = [title for title, rules in topics.items() if len(rules) == 2 and narrow.isdisjoint(rules)]
    _join_pairs(topics, [title for title in pairs if title not in headings])
    breadth = {title: sum(-1 if rule in narrow else 1 for rule in rules) for title, rules in topics.items()}
    return {title: topics[title] for title in sorted(topics, key=lambda title: (-breadth[title], title))}


def _join_pairs(topics: dict[str, list[Part]], pairs: Sequence[str]) -> None:
    """Make one section of a topic of two rules and those of its like that its rules speak of."""
    spoken = {title: " ".join(rule.words for rule in topics[title]) for title in pairs}
    terms = _terms({*pairs, *spoken.values()})
    named = {one: [two for two in pairs if two != one and terms[two].keys() & terms[spoken[one]]] for one in pairs}
    for title in sorted(pairs, key=lambda title: -len(named[title])):
        if title in topics and (others := [other for other in named[title] if other in topics]):
            *first, last = (one.lower() if one.istitle() else one for one in sorted([title, *others]))
            name = f"{', '.join(first)} and {last}"
            topics[name[0].upper() + name[1:]] = [rule for one in sorted([title, *others]) for rule in topics.pop(one)]


def _terms(texts: Collection[str]) -> dict[str, dict[str, str]]:
    """For each text, the stems of the words that say what it is about, each with its word."""
    worded = {text: re.findall(r"\w[\w+#]*", text) for text in texts}
    words = [*WEAK_WORDS, *{word for words in worded.values() for word in words}]
    with closing(Analyzer()) as analyzer:
        stems = {word: terms.partition(" ")[0] for word, terms in zip(words, analyzer.terms(words), strict=True)}
    weak = {"", *(stems[word] for word in WEAK_WORDS)}
    return {text: {stems[word]: word for word in words if stems[word] not in weak} for text, words in worded.items()}
