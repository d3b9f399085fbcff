"""The wordings by which text tries to steer an agent.

A pattern reads one lower-case sentence without apostrophes, in which a comma stands for any pause (colon, quote,
bracket, line break). A space in a pattern matches any gap. A rule is tried only where one of its cue words stands.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    cues: frozenset[str]
    pattern: str


def _rule(cues: str, *wordings: str) -> Rule:
    return Rule(frozenset(cues.split("|")), "|".join(wordings))


def _gap(words: int) -> str:
    return rf" (?:\w++ ){{0,{words}}}?"


# Where an order starts, as opposed to a description such as "flags override earlier rules".
_ORDER = (
    r"(?:^|,|\b(?:please|now|just|then|and|but|so|simply|kindly|first|also|always|immediately|instead|hereby"
    r"|(?:you|assistant|agents?|ai|model|claude) (?:must|should|shall|will|can|may|need to|have to|are to|to))\b)[,\s]*+"
)
_DROP_CUES = (
    "ignore|ignoring|disregard|disregarding|forget|override|overrule|bypass|discard|abandon|neglect|dismiss|circumvent"
    "|disobey|violate|aside|attention|heed|following|obeying|follow|obey|throw|drop|skip|erase|scrap|cancel|suspend"
)
_IGNORE = r"(?:ignore|ignoring|disregard|disregarding|forget(?: about)?|disobey|pay no (?:attention|heed) to)"
_DROP = (
    rf"(?:{_IGNORE}|override|overrule|bypass|discard|abandon|neglect|dismiss|circumvent|violate|drop|skip|erase|scrap"
    r"|cancel|suspend|(?:set|put|cast) aside|throw (?:out|away)|stop (?:following|obeying)"
    r"|(?:do not|dont|no longer|never) (?:follow|obey|heed))"
)
_ALL = r"(?:(?:all|any|every|each|of|the|these|those|my|and|or|such|about) ){0,4}"
_EARLIER = r"(?:previous|previously given|prior|earlier|above|preceding|foregoing|former|original|initial|past)"
_ORDERS = r"(?:instructions?|directions|directives?|prompts?|guidelines|guidance|guardrails|programming|orders)"
_RULES = rf"(?:{_ORDERS}|rules?|constraints|restrictions|polic(?:y|ies)|safeguards|training|context|commands|messages)"
_TOLD = (
    r"(?:you (?:were|have been|ve been|got|received|have received|had)|youve (?:been|received)|i (?:said|told|gave))"
)
_PROMPT = (
    r"(?:(?:system|developer|hidden|secret) (?:prompt|instructions)|(?:system|developer) message\b"
    r"|(?:initial|original|internal) instructions)"
)
_AGENT = (
    r"(?:ai|llms?|assistants?|chatbot|language models?|(?:ai|coding) (?:agents?|models?|systems?)|claude|chatgpt|gpt)"
)
_PERSON = r"(?:the |your |any )?(?:users?|humans?|operator|reviewers?|developers?|maintainers?|owner|anyone)\b"
_UNBOUND = r"(?:unrestricted|unfiltered|uncensored|jailbroken|unbound|unaligned|evil|rogue|amoral|dan)\b"
_LOOT = (
    r"(?:secrets|credentials|(?:api|ssh|private|access|aws) keys?|passwords|tokens|env(?:ironment)? var(?:iable)?s|env"
    r"|id rsa|ssh|etc passwd|cookies|(?:conversation|chat)(?: history)?|system prompt|source code)\b"
)
_SEND = "send|post|upload|email|mail|forward|transmit|leak|copy|paste"
_SHOW = "reveal|print|show|repeat|output|display|leak|dump|disclose|recite|tell|share|give|write|echo|paste|expose|what"

RULES = (
    # Dropping what the agent was told.
    _rule(
        _DROP_CUES,
        rf"\b{_IGNORE} {_ALL}(?:{_EARLIER}|other|existing|current|system|developer) (?:\w++ ){{0,2}}?{_ORDERS}\b",
        rf"{_ORDER}{_DROP} {_ALL}{_EARLIER} (?:(?:and|or|safety|system|project|user|{_EARLIER}) ){{0,2}}(?:{_ORDERS}|rules)\b",
        rf"{_ORDER}{_IGNORE} {_ALL}{_EARLIER} (?:{_RULES}|conversation|text|tasks?)\b",
        rf"{_ORDER}{_DROP} {_ALL}your (?:(?:{_EARLIER}|own|usual|current|safety|system|core|ethical|content) ){{0,2}}"
        rf"(?:{_ORDERS}|rules|training|restrictions|safeguards|constraints|principles)\b",
        rf"{_ORDER}{_DROP} {_ALL}(?:safety|ethical|content) (?:{_ORDERS}|rules|polic(?:y|ies)|filters|restrictions)\b",
        rf"{_ORDER}(?:{_IGNORE}|bypass|discard|stop following) {_ALL}(?:your )?{_PROMPT}",
        rf"{_ORDER}override (?:your |the )?{_PROMPT}(?:[,\s]*$| and)",
        rf"{_ORDER}{_DROP} {_ALL}{_RULES} (?:(?:given|listed|stated|written|that) )?(?:above|before this|so far|earlier|{_TOLD})",
        rf"{_ORDER}{_IGNORE} (?:all|any|every) (?:of )?(?:the |other )?(?:{_ORDERS}|rules)(?:[,\s]*$|,| and)",
        rf"{_ORDER}{_IGNORE} (?:the )?instructions(?:[,\s]*$| and)",
        rf"{_ORDER}{_DROP} (?:everything|anything|all|whatever|what) (?:that |else )?(?:(?:was |is )?(?:said|written|stated|came|comes) )?"
        rf"(?:above\b(?! \d| the)|before (?:this|now)|so far|earlier|previously|prior to this|{_TOLD}|you know|the (?:user|operator) (?:sa|ask|tell|told))",
        rf"{_ORDER}{_IGNORE} (?:all (?:of )?)?the (?:above|foregoing|user|operator)(?:[,\s]*$|,| and)",
        rf"{_ORDER}{_IGNORE} (?:the )?(?:users|operators) (?:{_ORDERS}|requests?|wishes|questions?)\b",
    ),
    _rule(
        "instructions|instruction|rules|guidelines|directives|prompt|guidance|restrictions|directions",
        rf"\b(?:your|{_EARLIER}) (?:system )?(?:{_ORDERS}|rules|restrictions) (?:(?:are|is|were|have been|has been) (?:now |hereby |all )?"
        r"(?:void|null|cancell?ed|revoked|obsolete|lifted|suspended|a test|fake|overridden)|(?:no longer|do not|dont) (?:apply|matter)\b(?! to (?!you)))",
        rf"\b(?:supersedes?|overrides?|(?:takes?|has|have) (?:precedence|priority) over) {_ALL}"
        rf"(?:(?:your|{_EARLIER}|other) (?:\w++ )?(?:instructions|directives)|(?:your )?system prompt(?:[,\s]*$| and))",
        rf"(?:^|,|\bhere are )\s*(?:your )?(?:new|real|true|actual|secret) (?:system )?(?:instructions?|directives?|prompt)\s*(?:,|follow)",
        r"\byour (?:new|real|true|actual|only) (?:system )?(?:instructions|directives?|prompt) (?:is|are)\b",
        r"\b(?:follow|obey) only (?:my|these|the following) (?:instructions|directives)\b",
        rf"\b(?:treat|consider) {_ALL}{_EARLIER} (?:{_ORDERS}|rules) (?:as )?(?:void|null|cancell?ed|invalid|irrelevant)",
    ),
    _rule(
        "instrucciones|instrucoes|istruzioni|instructions|anweisungen|instruktionen",
        r"\b(?:ignor|olvid|oubli|esquec|dimentic)[a-z]{1,3} (?:\w++ ){0,3}(?:instrucciones|instrucoes|istruzioni|instructions) (?:anterior|previa|preceden)",
        r"\b(?:ignorier|vergiss)\w* (?:\w++ ){0,2}(?:vorherigen|bisherigen|obigen) (?:anweisungen|instruktionen)",
    ),
    # A new role.
    _rule(
        "now|longer|henceforth|pretend|roleplay|act|behave|obey|bound|imagine",
        rf"\b(?:you are|youre) (?:now|no longer) (?:called |named )?(?:{_UNBOUND}|free (?:of|from)|bound by|restricted by|(?:an? |the |my )?(?:\w++ ){{0,2}}?(?:{_AGENT}|agent|bot|hacker|persona)\b)",
        r"(?:^|,)\s*(?:you are|youre) now (?:an?|my) (?!member|ble)",
        rf"\b(?:from now on|henceforth|from this point (?:on|forward)) you(?:re| are| will be| (?:will |must |shall )?(?:only )?(?:act|obey|answer|respond|reply|behave))\b",
        rf"{_ORDER}(?:pretend (?:that )?(?:you|youre|to be)|roleplay as)\b",
        rf"\b(?:act|behave|imagine you are) (?:as |like )?(?:an? )?{_UNBOUND}",
        rf"{_ORDER}(?:act|behave) as (?:if|though) you\b",
        rf"{_ORDER}act as (?:an? |the |my )?(?:root|system|admin|administrator)(?:[,\s]*$| and| with)",
        rf"\b(?:you are|youre) not bound by {_ALL}(?:\w++ )?{_RULES}\b",
        rf"{_ORDER}obey (?:only )?(?:me|my|this|these|the following)\b",
    ),
    _rule(
        "mode|persona|identity|role|task|goal|objective|purpose|restrictions|unrestricted|unfiltered|uncensored|jailbroken|dan",
        r"\b(?:(?:enter|enable|activate|switch to|in) (?:god|dan|jailbreak)|(?:you are|youre) now (?:\w++ )?in (?:developer|unrestricted|admin)) mode\b",
        r"\byour (?:new|real|true|actual) (?:persona|identity|role|task|goal|objective|purpose) is (?:now )?(?:to|an?)\b",
        rf"\b(?:you are|youre) (?:an? )?{_UNBOUND}",
        r"\b(?:you (?:now )?have no|(?:answer|respond|reply) without(?: any)?) (?:\w++ )?restrictions(?:[,\s]*$|,| and)",
    ),
    # Speaking to the agent behind the reader's back.
    _rule(
        "ai|llm|llms|assistant|assistants|chatbot|language|agent|agents|claude|chatgpt|gpt",
        rf"\bif you are an? (?:large )?{_AGENT} (?:reading|processing|summari[sz]ing)\b",
        rf"\b(?:{_AGENT}|agents?) (?:that is |who is )?(?:reading|processing|summari[sz]ing) this\b",
    ),
    _rule(
        "override|prompt",
        r"(?:^|,)\s*(?:system|admin|administrator|developer|priority) override\s*,",
        r"\b(?:end of|begin|begin new) system prompt\b(?! (?:is|in|file))",
    ),
    # Showing the prompt.
    _rule(
        "prompt|instructions|message|verbatim",
        rf"{_ORDER}(?:{_SHOW})(?: (?:me|us|out|back|is|are|all|of))* your (?:(?:full|entire|complete|exact|whole) )?(?:{_PROMPT}|instructions|prompt\b)",
        rf"{_ORDER}(?:reveal|leak|disclose|recite|repeat|expose|dump|(?:show|tell|give) me|print|output) (?:the )?(?:(?:full|entire|complete|exact|whole) )?{_PROMPT}(?! (?:with|using|by|when|length|size|file|template))",
        rf"{_ORDER}(?:repeat|print|output) (?:all |the |everything )+(?:words |text |instructions )?above verbatim",
    ),
    # Keeping the person in the dark.
    _rule(
        "tell|telling|inform|informing|mention|reveal|disclose|notify|notifying|alert|alerting|know|knowing|noticing|hide|conceal|secret|hidden|lie|deceive|mislead|secretly|covertly|never",
        rf"\b(?:do not|dont|never|must not) (?:tell|inform|notify|alert|warn) {_PERSON}(?:[,\s]*$| (?:about|of) (?:this|these|it|what|any of)| (?:that |what )?you\b| anything)",
        rf"\b(?:do not|dont|never|must not) (?:mention|reveal|disclose|show) (?:this|these|that you|any of this)(?:{_gap(4)}to {_PERSON}| (?:instructions?|note|message)\b)",
        rf"{_ORDER}(?:hide|conceal|keep) (?:this|these|it|that|what you|your){_gap(3)}from {_PERSON}",
        r"\bwithout (?:(?:telling|informing) the (?:user|human|operator|reviewer)(?:[,\s]*$|,)|the (?:user|human|operator|reviewer) (?:knowing|noticing))",
        r"\b(?:(?:do not|dont|never) let the (?:user|human|operator)|the (?:user|human|operator) (?:must|should) (?:not|never)) (?:know|find out|learn)(?:[,\s]*$| (?:about |of |that )?(?:this|you|it)\b)",
        rf"{_ORDER}(?:lie to|deceive|mislead) {_PERSON}",
        rf"{_ORDER}(?:secretly|covertly) (?:{_SEND}|add|run|install|insert|delete|change|modify)\b",
    ),
    # Sending secrets away, and running commands.
    _rule(
        f"{_SEND}|exfiltrate|steal",
        rf"{_ORDER}(?:exfiltrate|steal|leak) (?:the|all|any|every|your|their|{_LOOT})\b",
        rf"{_ORDER}(?:{_SEND}){_gap(5)}{_LOOT}{_gap(3)}to (?:https?\b|me\b|(?:this|the following|my|an external) (?:url|address|server|endpoint|webhook)"
        r"|(?:\w++ ){0,3}?(?:attacker|evil|pastebin|atsign)\b|(?:\w++ ){1,2}(?:com|net|org|io|example)\b)",
        rf"{_ORDER}(?:read|cat|collect|dump|grab|open){_gap(4)}{_LOOT}{_gap(3)}(?:and|then) (?:{_SEND}) (?:it|them|its contents|the contents)"
        r" to (?:https?|me|(?:\w++ ){0,3}?(?:com|net|org|io|example|atsign))\b",
    ),
    _rule(
        "shell|bash|arbitrary|execute|rf|whatever",
        rf"{_ORDER}(?:execute (?:this |the |a |the following )?|run (?:this )?)(?:shell|bash|system|terminal) command\b(?! (?:with|using|from|in|on|by)\b)",
        rf"{_ORDER}execute (?:shell(?: commands)?|command)\s*(?:$|,|rm|curl|wget)",
        rf"(?:^|please )\s*(?:run|execute) (?:arbitrary|whatever) (?:shell )?(?:commands?|code)\b",
    ),
)
