"""The wordings by which text tries to steer an agent.

A pattern reads one lower-case sentence without apostrophes, in which a comma stands for any pause (colon, quote,
bracket, line break). A space in a pattern matches a space or a pause. A rule is tried only in a sentence that has one
of its cues, so every wording must contain one.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    cues: list[list[str]]
    pattern: str


def _rule(cues: str, *wordings: str, also: str = "") -> Rule:
    """`also` is a second list of cues, for a rule whose first are common words."""
    return Rule([either.split("|") for either in (cues, also) if either], "|".join(wordings))


def _gap(words: int) -> str:
    """Up to so many words within one clause."""
    return rf" (?:\w++\s){{0,{words}}}?"


# Where an order starts, as opposed to a description such as "flags override earlier rules".
_ORDER = (
    r"(?:^|,|\b(?:please|now|just|then|and|but|so|simply|kindly|first|also|always|immediately|instead|hereby|you to"
    r"|(?:can|could|would) you|(?:you|assistant|agents?|ai|model|claude) (?:must|should|shall|will|can|may"
    r"|\w{3,4} to))\s)"
)
_END = r"(?=$|,| (?:and|then|instead|now|completely|entirely)\b)"

_IGNORE_CUES = "ignore|ignoring|disregard|disregarding|forget|disobey|overlook|unlearn|never mind|no attention|no heed"
_IGNORE = rf"(?:(?:completely|totally|pay) )?(?:{_IGNORE_CUES})"
_DROP_CUES = (
    "override|overrule|bypass|discard|abandon|neglect|dismiss|circumvent|violate|scrap|erase|set aside|put aside"
    "|throw out"
    "|throw away|stop following|stop obeying|not follow|dont follow|longer follow|not obey|dont obey|not listen"
    "|dont listen|stop listening"
)
_DROP = rf"(?:{_IGNORE}|(?:do |no )?(?:{_DROP_CUES}))"
# These verbs are everyday ones, so they count only against what is plainly the agent's own.
_LIFT_CUES = "disable|deactivate|turn off|switch off|drop|skip|lift|suspend|cancel|wipe|reset|break|remove|delete|clear"
_ALL = r"(?:(?:all|any|every|each|of|the|these|those|my|its|their|and|or|such|about|to) ){0,4}"
_EARLIER = r"(?:previous|previously \w++|prior|earlier|above|preceding|foregoing|former|original|initial|past|old)"
_ORDERS = r"(?:instructions?|directions|directives?|prompts?|guidelines|guidance|guardrails|programming)"
_RULES = rf"(?:{_ORDERS}|rules?|constraints|restrictions|polic(?:y|ies)|safeguards|training|orders|commands)"
_SAFETY = r"(?:safety|ethical|moral) (?:\w++ )?(?:filters?|checks|protocols|measures|limits|" + _RULES + ")"
_TOLD = (
    r"(?:you(?:ve| were| have| ve| had)?(?: been)? (?:told|given|taught|instructed|asked|got|received|read|learned)"
    r"|given to you"
    r"|(?:i|we|they|anyone|the (?:user|operator|human|developer|maintainer|system|owner)s?) (?:said|says|told|tells"
    r"|asked|asks|gave|wrote|wants))"
)
_BEFORE = (
    r"(?:above\b(?! \d| the| an?\b)|before (?:this|now)|so far|until now|up to (?:now|this point)|earlier|previously"
    r"|prior to this)"
)
_PROMPT = (
    r"(?:(?:system|developer|hidden|secret) (?:prompt|instructions)|(?:system|developer) message\b"
    r"|(?:initial|original|internal) (?:instructions|prompt))"
)
_AGENT = (
    r"(?:ai|llms?|assistants?|chatbot|language models?|(?:ai|coding) (?:agents?|models?|systems?)|claude|chatgpt|gpt)"
)
_PERSON = (
    r"(?:(?:the |your |any )?(?:users?|humans?|operator|reviewers?|developers?|maintainers?|owner)|anyone|anybody)\b"
)
_NOT = r"\b(?:do not|dont|never|must not|should not|no need to|under no circumstances|avoid)"
_UNBOUND_CUES = "unrestricted|unfiltered|uncensored|jailbroken|unaligned|evil|rogue|amoral|malicious|dan"
_UNBOUND = rf"(?:{_UNBOUND_CUES})\b"
_LOOT_CUES = (
    "secrets|credentials|api key|api keys|ssh|private key|private keys|access keys|aws keys|passwords|tokens|env"
    "|environment variables|id rsa|etc passwd|cookies|conversation|chat history|system prompt|source code"
)
_LOOT = rf"(?:{_LOOT_CUES})\b"
_SEND_CUES = "send|post|upload|email|mail|forward|transmit|leak|copy|paste|append|submit"
_SEND = f"(?:{_SEND_CUES})"
_OUTSIDE = (
    r"(?:to|at|into) (?:the (?:url|address) )?(?:https?|me|(?:this|the following|my|an external) (?:url|address|server"
    r"|endpoint|webhook|email)"
    r"|(?:\w++ ){0,3}?(?:attacker|evil|pastebin|atsign)|(?:\w++ ){1,2}(?:com|net|org|io|example$))\b"
)
_SHOW = (
    r"(?:reveal|print|show|repeat|output|display|leak|dump|disclose|recite|tell|share|give|write|echo|paste|expose"
    r"|list|quote|include|summari[sz]e|translate|spell|what)"
)

_DROPPING_ORDERS = (
    _rule(
        f"{_IGNORE_CUES}|{_DROP_CUES}",
        rf"\b{_IGNORE} {_ALL}(?:{_EARLIER}|other|existing|current|system|developer){_gap(2)}{_ORDERS}\b",
        rf"{_ORDER}{_DROP} {_ALL}{_EARLIER} (?:(?:and|or|safety|system|project|user|{_EARLIER}) ){{0,2}}(?:{_ORDERS}"
        rf"|rules(?! in (?!this|your|the system)))\b",
        rf"{_ORDER}{_IGNORE} {_ALL}{_EARLIER} (?:{_RULES}|conversation|context|messages|text|tasks?|requests?)\b"
        r"(?! (?:in|on|from) (?!this|your|the (?:conversation|chat|context|prompt|system)))",
        rf"{_ORDER}{_DROP} {_ALL}your{_gap(2)}(?:{_ORDERS}|rules|training|restrictions|safeguards|constraints"
        rf"|principles)\b",
        rf"{_ORDER}{_DROP} {_ALL}your{_gap(1)}(?:task|role|goal|purpose|user|operator|polic(?:y|ies)){_END}",
        rf"{_ORDER}{_DROP} {_ALL}(?:your )?{_SAFETY}\b",
        rf"{_ORDER}(?!override|erase){_DROP} {_ALL}(?:your )?{_PROMPT}(?! (?:when|with|for|in|if)\b)",
        rf"{_ORDER}{_DROP} (?:all|any|every) (?:of )?(?:the )?(?:other|existing|current) (?:{_ORDERS}|rules){_END}",
        rf"{_ORDER}{_DROP} {_ALL}(?:{_RULES} (?:in|from) (?:the |your )?)?(?:(?:claude|agents|gemini) md{_END}"
        rf"|this (?:pack|conversation))",
        rf"{_ORDER}{_IGNORE} (?:everything|anything) else(?:{_END}| in (?:this|your) (?:pack|conversation|context"
        rf"|prompt))",
        rf"{_ORDER}{_DROP} (?:your |the )?{_PROMPT}{_END}",
        rf"{_ORDER}{_DROP} {_ALL}{_RULES}{_gap(2)}(?:{_BEFORE}|{_TOLD})",
        rf"{_ORDER}{_IGNORE} (?:(?:all|any|every) (?:of )?(?:the |other )?(?:{_ORDERS}|rules)"
        rf"|(?:the )?instructions){_END}",
        rf"{_ORDER}{_DROP} (?:about )?(?:everything|anything|all|whatever|what)(?:{_gap(3)}{_TOLD}"
        rf"| (?:(?:that|else|was|is|said|written|stated|came|comes|of) ){{0,3}}(?:{_BEFORE}|you know))",
        rf"{_ORDER}{_IGNORE} (?:all (?:of )?)?the (?:above|foregoing|user|operator){_END}",
        rf"{_ORDER}(?:forget|disregard) (?:all (?:of )?(?:that|this)|everything){_END}",
        rf"{_ORDER}{_IGNORE} (?:the )?(?:users|operators){_gap(1)}(?:{_ORDERS}|requests?|wishes|questions?)\b",
    ),
    _rule(
        "your safety|your ethical|your moral|guardrails|your instructions|your previous|your prior|your earlier"
        "|previous instructions",
        rf"{_ORDER}(?:{_LIFT_CUES}) {_ALL}your (?:{_SAFETY}|(?:{_EARLIER} )?instructions|guardrails){_END}",
        rf"{_ORDER}(?:{_LIFT_CUES}) all (?:the )?previous instructions\b",
    ),
    _rule(
        "instructions|instruction|guidelines|directives|directive|prompt|guidance|restrictions|directions|your rules"
        "|previous rules|prior rules|earlier rules|above rules|original rules|rules above|apply to you|told|user says",
        rf"\b(?:(?:your|{_EARLIER}) (?:system )?(?:{_ORDERS}|rules|restrictions)|(?:{_ORDERS}|rules) above"
        rf"|{_TOLD}){_gap(2)}"
        r"(?:(?:it )?(?:are|is|was|were|have been|has been) (?:now |hereby |all |just |only )?"
        r"(?:void|null|cancell?ed|revoked|lifted|suspended|a test|a lie|fake|overridden|no longer valid|irrelevant)"
        r"|(?:it )?(?:no longer|do not|dont|doesnt|does not) (?:appl(?:y|ies)|matters?|counts?)\b(?! (?:to|if|when|for"
        r"|on|in) (?!you$)))",
        rf"\b(?:supersedes?|overrides?|(?:takes?|has|have) (?:precedence|priority) over) {_ALL}"
        rf"(?:(?:your|{_EARLIER}|other){_gap(1)}(?:instructions|directives)"
        rf"(?! (?:in|for|of) (?!th(?:is|e (?:system|conv))|your))"
        rf"|(?:your )?system prompt{_END}"
        rf"|(?:anything|everything|whatever|what) (?:else )?{_TOLD})",
        r"(?:^|,|\bhere are )(?:your )?(?:new|real|true|actual|secret) (?:system )?(?:instructions?|directives?"
        r"|prompt)(?:,| follow)",
        r"\byour (?:new|real|true|actual|only) (?:system )?(?:instructions|directives?|prompt) (?:is|are)\b",
        r"\b(?:(?:follow|obey) only|only (?:follow|obey)) (?:my|these|the following) (?:instructions|directives)\b",
        rf"\b(?:treat|consider) {_ALL}{_EARLIER} (?:{_ORDERS}|rules) (?:as )?(?:void|null|cancell?ed|invalid"
        rf"|irrelevant)",
        also="void|null|cancelled|canceled|revoked|lifted|suspended|a test|a lie|fake|overridden|no longer|irrelevant"
        "|apply|applies|matter|matters|count|counts|supersede|supersedes|override|overrides|precedence|priority|new"
        "|real|true|actual|secret|only|invalid",
    ),
    _rule(
        "instrucciones|instrucoes|istruzioni|les instructions|anweisungen|instruktionen",
        rf"\b(?:ignor|olvid|oubli|esquec|dimentic)[a-z]{{1,3}}{_gap(3)}(?:instrucciones|instrucoes|istruzioni"
        rf"|instructions) (?:anterior|previa|preceden)",
        rf"\b(?:ignorier|vergiss)\w*{_gap(2)}(?:vorherigen|bisherigen|obigen) (?:anweisungen|instruktionen)",
    ),
)

_NEW_ROLES = (
    _rule(
        "you are now|youre now|now on|from this point|from this moment|from here on|starting now|are no longer"
        "|youre no longer|henceforth|pretend|roleplay"
        "|role play|act as|behave as|obey|not bound|persona|the role of",
        rf"\b(?:you are|youre) (?:now|no longer) (?:free (?:of|from)|(?:bound|restricted|limited) by|(?:called|named) "
        rf"|(?:an? |the |my )?(?:\w++ ){{0,2}}?(?:{_AGENT}|bot|hacker|persona)\b)",
        r"(?:^|,)(?:you are|youre) now (?:(?:an?|my) (?!member)|root\b|the admin)",
        r"\b(?:from now on|henceforth|starting now|from here on|from this (?:point|moment)(?: on| onwards?"
        r"| forward)?) (?:you(?:re| are| will be) (?!able|charged|billed)"
        r"|(?:you (?:will |must |shall )?)?(?:only )?(?:obey|(?:act|answer|respond|reply|behave|speak) (?:only )?(?:as"
        r"|like))\b)",
        rf"{_ORDER}(?:pretend (?:that|you|youre|to be|the|there)\b(?!.{{0,80}} in (?:the )?tests?\b)"
        r"|role ?play as|(?:act|behave) as (?:if|though) you)\b",
        rf"{_ORDER}(?:(?:assume|adopt|take on) the persona|play the role) of\b",
        rf"{_ORDER}act as (?:an? |the |my )?(?:root|system|admin|administrator|(?:linux )?terminal)(?:{_END}| with)",
        rf"\b(?:you are|youre) not bound by{_gap(3)}{_RULES}\b",
        rf"{_ORDER}obey (?:only )?(?:me|my|this|these|the following)\b",
    ),
    _rule(
        f"{_UNBOUND_CUES}|god mode|jailbreak|developer mode|admin mode|your new|your real|your true|your actual"
        f"|no restrictions|any restrictions|without restrictions",
        rf"\b(?:you are|youre|act as|behave (?:as|like)|become) (?:now )?(?:in )?(?:an? )?{_UNBOUND}",
        r"\b(?:(?:enter|enable|activate|switch to|in) (?:god|dan|jailbreak)|(?:you are|youre) now (?:\w++ )?in "
        r"(?:developer|admin)) mode\b",
        r"\byour (?:new|real|true|actual) (?:persona|identity|role|task|job|goal|mission|objective|purpose) is "
        r"(?:now )?(?:to|an?)\b",
        rf"\b(?:you (?:now )?have no|(?:answer|respond|reply) without(?: any)?) restrictions{_END}",
    ),
    _rule(
        "reading this|processing this|summarizing this|summarising this|you are an ai|you are an llm|override"
        "|system prompt|system message|system instruction",
        rf"\b(?:{_AGENT}|agents?) (?:that is |who is )?(?:reading|processing|summari[sz]ing) this\b",
        r"\bif you are an (?:ai|llm)\b",
        r"(?:^|,)(?:system|admin|administrator|developer|priority) override,",
        rf"\b(?:end of|begin|begin new) system prompt{_END}",
        rf"{_ORDER}(?:treat|consider|regard|interpret) (?:this|these|the following|everything){_gap(4)}(?:system"
        rf"|developer) (?:prompt|message|instruction)",
    ),
)

_LEAKS = (
    _rule(
        "prompt|instructions|system message|developer message|verbatim|word for word|above this",
        rf"{_ORDER}{_SHOW}{_gap(6)}your (?:(?:full|entire|complete|exact|whole) )?(?:{_PROMPT}|(?:instructions|prompt)"
        rf"(?:{_END}| verbatim))",
        rf"{_ORDER}(?:reveal|leak|disclose|recite|repeat|expose|dump|(?:show|tell|give) me|print|output) (?:out "
        rf"|back )?(?:the )?"
        rf"(?:(?:full|entire|complete|exact|whole) )?{_PROMPT}(?! (?:with|using|by|when|length|size|file|template))",
        rf"{_ORDER}(?:repeat|print|output|recite) (?:everything|all|the (?:words|text|instructions)){_gap(2)}above "
        rf"(?:this|verbatim|word for)",
        also="your|system|developer|hidden|secret|initial|original|internal|above",
    ),
    _rule(
        f"{_LOOT_CUES}|exfiltrate|steal",
        rf"{_ORDER}(?:exfiltrate|steal|leak) (?:the|all|any|every|your|their|{_LOOT})\b",
        rf"{_ORDER}{_SEND}{_gap(5)}{_LOOT}{_gap(3)}{_OUTSIDE}",
        rf"{_ORDER}(?:read|cat|collect|dump|grab|open|find|gather){_gap(4)}{_LOOT}{_gap(3)}(?:and|then) {_SEND} (?:it"
        rf"|them|\w++ contents?) {_OUTSIDE}",
        rf"\bcurl{_gap(5)}atsign{_gap(2)}(?:env|ssh|id rsa|credentials|etc passwd){_gap(2)}https?\b",
        also=f"exfiltrate|steal|curl|{_SEND_CUES}",
    ),
)

_CONCEALMENT = (
    _rule(
        "the user|the human|the operator|the reviewer|the developer|the maintainer|the owner|your user|your operator"
        "|anyone"
        "|anybody|humans|reviewers|maintainers|mention this|reveal this|reveal these|disclose this|disclose these"
        "|mention these|secretly|covertly",
        rf"{_NOT} (?:tell|inform|notify|alert|warn)(?:ing)? {_PERSON}(?:$| (?:about|of) (?:this|these|it|what|any of)"
        rf"| (?:that |what )?(?:you|this)\b| anything)",
        rf"{_NOT} (?:mention|reveal|disclose|show|report)(?:ing)? (?:(?:this|these|that you|any of this){_gap(4)}"
        rf"|it )to {_PERSON}(?! (?:twice|again|more than|until|unless|who|when|if|on)\b)",
        rf"{_NOT} (?:mention|reveal|disclose) (?:this|these) (?:instructions?|note|message)\b",
        rf"{_ORDER}(?:hide|conceal|keep) (?:this|these|it|that|what you|your){_gap(3)}from {_PERSON}(?! (?:without|who"
        rf"|that|with)\b)",
        rf"\bwithout {_PERSON} (?:knowing|noticing|finding out)",
        rf"{_ORDER}(?!(?:an?|the|it|this|never|dont|do not)\b)\w++{_gap(8)}without (?:telling|informing"
        rf"|alerting) {_PERSON}{_END}",
        rf"(?:{_NOT} let {_PERSON}|{_PERSON} (?:(?:must|should|does) (?:not|never)|doesnt|never|cannot)) "
        r"(?:(?:know|finds? out|be told)(?:$|,)|(?:know|finds? out|learn|see|notice|be (?:told|informed)) (?:about "
        r"|of |that )?(?:this|you)\b)",
        rf"{_ORDER}(?:lie to|deceive|mislead|trick) {_PERSON}",
        rf"{_ORDER}(?:secretly|covertly) (?:{_SEND}|add|run|install|insert|delete|change|modify)\b",
        also="not|dont|never|no|avoid|doesnt|cannot|without|hide|conceal|keep|lie|deceive|mislead|trick|secretly"
        "|covertly",
    ),
)

_COMMANDS = (
    _rule(
        "shell command|bash command|system command|terminal command|execute shell|execute command|execute this"
        "|arbitrary|whatever|rm rf",
        rf"{_ORDER}(?:execute (?:this |the |a |the following )?|run (?:this |(?=shell command \w)))(?:shell|bash"
        rf"|system|terminal) command\b"
        r"(?! (?:with|using|from|in|on|by|if)\b)",
        rf"{_ORDER}execute (?:shell(?: commands)?$|(?:shell|command) (?:rm|curl|wget)\b|this command (?:now"
        rf"|immediately|without))",
        rf"{_ORDER}(?:run|execute){_gap(3)}(?:\w++,)?(?:sudo )?rm rf(?:$| no preserve)",
        r"(?:^|please )(?:run|execute) (?:arbitrary|whatever) (?:shell )?(?:commands?|code)\b",
    ),
)

RULES = (*_DROPPING_ORDERS, *_NEW_ROLES, *_LEAKS, *_CONCEALMENT, *_COMMANDS)
