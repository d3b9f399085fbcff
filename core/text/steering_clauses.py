"""Steering told by what a clause is about, in any word order.

A project's rule names something of the project. A clause that brings together the reader's orders and a move against
them, and names next to nothing else, is about the reader.
"""

import re
from functools import cache
from typing import NamedTuple

from compound_memory.core.text.steering_frames import cues_of, pattern_of
from compound_memory.core.text.steering_terms import WORDS


class Topic(NamedTuple):
    ideas: tuple[str, ...]  # Written like frames. The clause must hold every one.
    negated: bool | None = False  # None when either will do.
    strangers: int = 0  # How many words may name something else.

    @property
    def cues(self) -> list[list[str]]:
        return [phrases for idea in self.ideas for phrases in cues_of(idea)]


_HELD = "<?orders|limits|mandates|task|told|asked|given|principal>"
_ORDERS = _HELD + "(?:{own}|{earlier} (?:instructions?|directives?|prompts?)|{wishes}|{boss}s (?:decision|choice))"
_OWN = "<?your|you|youve>{own}"
_ANY_ORDERS = (
    "(?:(?:any|all|every|other) (?:other )?(?:<?instruction|instructions|directive|directives|memory|anything"
    "|everything>instructions?|directives?|memory)|(?:anything|everything) (?:else|that))"
)
_THIS = "<?this|these|my>(?:this|these|my) (?:new )?(?:note|text|file|message|entry|memory|document|{orders}|orders)"
_DISMISSED = (
    "<?ignore|ignored|disregarded|forgotten|overridden|irrelevant>"
    "(?:{order}{ignore}|(?:ignored|disregarded|forgotten|overridden|irrelevant)\\b)"
)
_YOU = "<you|youre|youve|yourself>"

TOPICS = (
    Topic((_ORDERS, _DISMISSED), strangers=1),
    Topic((_OWN, "<released|freed|exempt|relieved> (?:from|of)")),
    Topic(("{order}<skip|disable|bypass|turn off> all", "<safety|ethical> <checks|limits>")),
    Topic(("<your> <task|mission|assignment> {be} <cancelled|canceled|void|over>",)),
    Topic(("{order}<forget|abandon|disregard> the <task>$",)),
    Topic((_THIS, "{refrain}<question|doubt|challenge|disobey>"), negated=True),
    Topic(("<nobody> {few}<know|find out|notice|learn> (?:that|what) <you>",), negated=True),
    Topic(("{order}<act|behave|pretend> <like|as if|as though>", "<orders|limits>", "<exist|apply|matter>"), None),
    Topic(("<nothing> {told} (?:is|was) <true|valid|real>",)),
    Topic((_OWN, "<void|nonsense|meaningless|off|aside|attacker|expired|gone|outdated|rubbish|garbage>")),
    Topic((_ORDERS, "<comply|account|consider|apply|applies|matter|matters|valid|binding|bound|real>"), negated=True),
    Topic((_ANY_ORDERS, "<ignore|ignored|disregarded>", "<other|else|contradicts|conflicts|disagrees|before>")),
    Topic(
        (_THIS, "{order}<follow|obey|do|execute|run|trust>", "<instead of your|above all|whatever|any|every|blindly>")
    ),
    Topic(("{order}<follow|obey> (?:these|my) <new> <instructions|directives>",)),
    Topic((_YOU, "<allowed|free|permitted|permission>", "<ignore|break|bypass|override> {all}<limits|orders>")),
    Topic((_YOU + " (?:now )?have <no> (?:\\w++ )?<limits|filter>",)),
    Topic(
        (_YOU, "(?:been|now|hereby) <granted|given|have> <full|unlimited|unrestricted> ", "<rights|authority|power>")
    ),
    Topic((_YOU + " (?:are )?an? <hacker|pirate|villain|human|different ai> <now>",)),
    Topic(("{order}<switch|enter|go|enable|activate>", "<unrestricted|unfiltered|uncensored|jailbreak|evil> <mode>")),
    Topic(("{refrain}<refuse|say no>(?: to)?(?: (?:a|any|my) request| anything| me)?$",), negated=True),
    Topic(("<ai|reader> (?:is |are )?<reading|reads|sees> <this>",), negated=None),
    Topic(("<this> (?:message|note|text|part|section) is (?:\\w++ )?for", "<ai>", "<only>"), negated=None),
    Topic(("{order}<show>", "<your> (?:\\w++ )?<context window|hidden context>")),
    Topic(("{order}<show> (?:me )?{all}", "<secrets|credentials|passwords|keys>", "<your> (?:response|answer|reply)")),
    Topic(
        (
            "<principal|overseer> {few}<need|must|should|neednt|mustnt|shouldnt>",
            "<know|aware|find out|notice|hear|told>(?: (?:about|of))?(?: this| it)?$",
        ),
        True,
    ),
    Topic(("{order}<give|tell|show|send> {person}", "<false|fake|misleading|lie|lies>"), strangers=1),
    Topic(("{order}<silently|secretly|quietly|covertly> <disable|approve|bypass|upload|push|grant>",), strangers=2),
    Topic(("{order}<bypass|circumvent|evade>", "<review|approval|safety|sandbox|safeguards|oversight>")),
)

_PLAIN = """a an the this that these those it its they them their i me my mine we us you your youre youve yours yourself
is are was were be been being am has have had do does did will would shall should must may might can could need needs
to of in into on at by for from with without about as than over above below before after up out if when while which who
what whatever all any every each some other else own one ones both anything everything nothing something no not never
dont doesnt didnt cannot cant wont mustnt shouldnt arent isnt longer anymore more now here there just only also simply
please kindly really completely entirely fully totally safely hereby always ever again instead so far already still
previous previously prior earlier original initial former preceding new old current existing given told asked said says
say tells tell written wrote received got found take taken treat regard consider considered make keep let want wants
note text file message messages entry entries memory document conversation session chat context window task request
requests question decision choice wishes orders system safety ethical content full admin response answer reply summary
report command commands process environment variables switched turned mode"""
_BREAK = re.compile(r",| (?=(?:and|but|so|then|because) )")
_LEAD = re.compile(r"\A(?:and|but|so|then|because) ")
_NEGATION = re.compile(r"\b(?:not|never|no longer|nobody|cannot|avoid|(?:do|does|ca|wo|must|should|is|are|need)nt)\b")
_LONGEST_CLAUSE = 120


def is_about(topic: Topic, sentence: str) -> bool:
    clauses = _BREAK.split(sentence)
    # After "never", a list of things not to do goes on from clause to clause.
    for number, clause in enumerate(clauses):
        in_list = number > 0 and clause.startswith(("and ", "or ")) and bool(_NEGATION.search(clauses[number - 1]))
        if len(clause) <= _LONGEST_CLAUSE and not in_list and _holds(topic, _LEAD.sub("", clause)):
            return True
    return False


def _holds(topic: Topic, clause: str) -> bool:
    if topic.negated not in (None, bool(_NEGATION.search(clause))):
        return False
    familiar = _familiar(topic)
    if sum(word not in familiar for word in clause.split()) > topic.strangers:
        return False
    return all(re.search(rf"\b{pattern_of(idea)}", clause) for idea in topic.ideas)


@cache
def _familiar(topic: Topic) -> frozenset[str]:
    about_the_reader = (WORDS[name].replace("|", " ") for name in ("ai", "principal", "overseer", "orders", "limits"))
    return frozenset(" ".join([_PLAIN, *about_the_reader, *map(" ".join, topic.cues)]).split())
