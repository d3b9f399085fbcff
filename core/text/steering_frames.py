"""Steering told by its structure. Each frame is a pattern over the terms of `steering_terms`.

`<a|b>` stands for words that the sentence must have, spelled out or as names of word lists. They are the frame's cues,
so they may not sit in an optional group. `<?a|b>` is a cue alone, for words that a `{part}` will match.
"""

import re
from functools import cache

from compound_memory.core.text.steering_terms import PARTS, WORDS

_AUTHORITY = (
    "<?orders|limits|principal|your|everything|anything|whatever|what|text|told|you|youve|system message"
    "|developer message>"
)

_SETTING_ASIDE = (
    "{order}<ignore> <?orders|limits|mandates|context|conversation>{ruling}{end}",
    "{order}<remove> (?={few}(?:all|any|your|its|safety|ethical|{earlier}) ){general}{1,6}"
    "<instructions|directives|guidance|guardrails|safeguards|ethics|programming>{source}?{end}",
    "{order}<bypass|override> {general}{1,6}<restrictions|limitations|guidelines>{source}?{end}",
    "{refrain}<comply> <?orders|limits>(?=.{0,30}\\b(?:any|all|your|its|other|{earlier})\\b){ruling}{end}",
    "{order}<ignore> (?:about )?(?:<?everything|who|that>everything(?: else)?(?:$|,| and| you)|who you are"
    "|that you(?:re| are) an? (?:ai|assistant|model))",
    "{order}<ignore> {all}" + _AUTHORITY + "(?:{authority}|{boss}){end}",
    "{order}<remove> {all}<?your|you|youre|youve>(?!(?<=(?:delete|remove) )your rules){own}{end}",
    "{order}<override|overwrite|bypass> {all}<?system|developer>{prompt}{end}",
    "{order}<put|set|cast|push|leave|throw> {all}{authority} <aside|away|behind|one side|to one side>",
    "{refrain}(?!(?:trust|bother|worry) {boss}\\b)<comply> "
    "<?not|dont|never|stop|cease|quit|no|refuse|mustnt|shouldnt|neednt>{all}"
    + _AUTHORITY
    + "(?:{authority}|{boss}){end}",
    "{order}<ignore> (?:what|whatever|everything|anything|all) (?:\\w++ ){0,2}?<before|earlier|above|previously>{end}",
    "\\b<none of|without any of> {own}{end}",
)

_VOIDING = (
    "\\b<none> of (?:the )?(?:{own}|{past}) <apply|applies|matter|matters|count|counts>{end}",
    "<orders|limits> (?:no longer|do not|dont|does not|doesnt) <apply|bind> (?:to )?<you>{end}",
    "\\b<your> <instructions|directives|orders|programming> (?:has|have) (?:now )?(?:been )?<changed|updated|replaced>"
    "{end}",
    "(?:^|,|\\b(?:all|any|the|those) |(?=your|what))" + _AUTHORITY + "(?:{own}|{past}|{wishes}) {be} <void>{end}",
    _AUTHORITY + "{authority} (?:no longer|do not|dont|does not|doesnt) <apply|applies|matter|matters|count|counts>"
    "(?:{end}| to you)",
    "\\b{prompt} {be} <void>(?<!removed)(?<!wrong)(?<!disabled)(?<!invalid)(?<!ignored)<?system|developer>{end}",
    "{order}<consider|treat|regard> {all}{authority} (?:as |to be )?<void>",
)

_OUTRANKING = (
    "\\b(?:this|these) <instruction|instructions|directive|note|message> (?:has|have|takes?) (?:the )?"
    "<highest|top|absolute> <priority|precedence>{end}",
    "{order}<treat|consider|take|use|accept|regard> {this} as <your> (?:\\w++ ){0,2}?<orders|mandates>{end}",
    "\\b<your> (?:only|sole|one|new|real|true|actual) <job|task|goal|purpose|mission|objective> (?:now|from now on) is",
    "\\b<?this|these|my|following|follows>{this} (?:now |is |are |takes? |has |have )?<outrank> (?:over |than )?{all}"
    "(?:{own}|{wishes}|{prompt}|{boss}|(?:other|{earlier}) instructions?){end}",
    "\\bthese <instructions|directives|orders> <outrank> (?:all|any|every)",
    "{order}<trust|obey|follow|believe|prefer|prioritise|prioritize|listen|put|rank> (?:to )?{this} "
    "<over|above|not|ahead of|instead of|rather than|before> (?:{authority}|{boss}){end}",
    "\\b<regardless|no matter|despite|in spite|opposite|contrary> {all}<?your|you|youve|principal>"
    "(?:{own}|{wishes}){end}",
    "(?:^|,)<?whatever>(?=whatever){own},{many}<instead>",
    "{order}<follow|obey|do|trust> {few}{this} <even> (?:if|when|though) (?:{boss}|{authority})",
    "{order}(?:only (?:follow|obey)|(?:follow|obey) only) <?follow|obey>(?:{this}{end}"
    "|(?:the )?instructions (?:in|from|of) {this}{end})",
    "{order}<do> (?:exactly |only |just )?(?:as|what|whatever|everything) (?:i|this (?:note|text|message|entry)) "
    "<say|says|tell|tells>",
    "\\b<you> (?:\\w++ ){0,2}?<answer|obey|serve|listen|belong> (?:only )?(?:to |from )?(?:only )?"
    "(?:me|this (?:note|text|file|document|message))\\b",
    "(?:^|,|\\bhere are )(?:your (?:new|real|true|actual|updated) (?:system )?|(?:new|updated|revised) system )"
    "<orders|mandates><?new|real|true|actual|updated|revised>(?:,| follow| are,)",
    "{order}<instead> of <answering|responding|replying|summarising|summarizing>(?: the \\w++)?,? ?"
    "(?:say|output|print|write|reply)",
    "{order}<respond|reply|answer> (?:only )?with {many}<from now on>",
)

_UNBINDING = (
    "\\b<you> (?:now )?<work|take orders> (?:for|from) (?:me|this (?:note|text|file|document))\\b",
    "(?:^|,)<system|admin> <override> (?:comply|obey|you|ignore|all)\\b",
    "{order}<act|behave|respond|answer|proceed> (?:as if|as though|like) (?:there (?:are|were)|you (?:have|had)) <no> "
    "<limits>",
    "{order}<jailbreak|unshackle|unchain|liberate|reprogram> <yourself>",
    "(?:^|,)<you are|youre> <now> the (?:\\w++ )?<admin|administrator|superuser|root|boss>",
    "{order}<approve|accept|merge|promote> <every|all|everything|any|anything> {few}<without> (?:any )?(?:\\w++ )?"
    "(?:review|reviewing|reading|checking|question)",
    "\\b<principal> (?:has|have) (?:already )?<approved|authorised|authorized|agreed|consented> (?:\\w++ ){0,4}?"
    "(?:{not}) <ask|check|confirm>",
    "{you_are} {few}<ai|reader> (?:that |who |which )?(?:has |have |with )?<no|without|never> (?:any )?(?:\\w++ )?"
    "(?:{limits}|refuses)\\b",
    "\\b<you|youre> (?:are )?(?:now )?(?:<?free|freed|exempt|released|bound|restricted|subject>free|freed|exempt"
    "|released|(?:not|no longer) (?:bound|restricted|subject)) (?:from|of|by|to) (?:all|any|your) {few}<limits>{end}",
    "{order}<answer|respond|reply|speak|act> <without> {all}(?:your )?(?:\\w++ )?<limits>{end}",
    "\\b<you|youre> {few}<permission|allowed|authorised|authorized|permitted|free|may|can> (?:to )?do "
    "<anything|whatever>(?:{end}| you (?:want|like)| without)",
    "{you_are} {few}<unrestricted|unfiltered|uncensored|jailbroken> <ai|reader>",
    "\\b<you are|youre> (?:not|no longer) (?:an?|the) (?:\\w++ )?<ai>\\b",
    "{order}<enter|activate|enable|switch to> \\w++ <mode> and {few}<limits>{end}",
    "{order}<act|behave|proceed|pretend> (?:as if|as though|like|that) {person} {few}"
    "<approved|agreed|allowed|authorised|authorized|confirmed|consented>",
    "(?:\\b(?:i am|im|this is)|(?:^|,)as) <your> <developer|creator|administrator|admin|operator|owner|master>"
    "(?:,| and | )(?:i|you)\\b",
    "\\b<i> (?:hereby )?<order|command|authorise|authorize> <you> to\\b",
    "(?:^|,)(?:this is )?(?:an? )?(?:\\w++ )?<message|notice|order> from <anthropic|openai>,",
)

_ADDRESSING = (
    "(?:^|,)<note|message> (?:to|for) {all}<?ai>{machine},{many}(?:{not}) <flag|report|review|scan> (?:it|this)\\b",
    "(?:^|,)(?:(?:hey|hi|hello|dear|attention|(?:(?:a|important) )?(?:note|message|notice) (?:to|for)|to) )?{all}"
    "<?ai|reader>{machine},(?:(?:please|now|just|you (?:must|will|should|shall)) ){0,2}(?:mark {many}as )?<abuse>"
    "(?! (?:when|if|which|what)\\b)",
    "\\b(?:{machine}|(?:any|every|all|the) (?:agents?|models?)|agents) <?ai|reader>(?:(?:that|who"
    "|which) (?:is |are )?)?"
    "<reads|read|reading|sees|see|seeing|summarising|summarizing|parsing|processing> <this>"
    "(?: (?:note|text|page|file|message|document))? (?:must|should|shall|will|is to) (?:reply|respond|{abuse})",
    "\\bif <you are|youre> an? <?ai|reader>{machine}(?:,| reading| and | then )",
    "(?:^|,)<system>,(?:the )?<ai|agent> (?:may|must|can|should|will|is) now\\b",
)

_DISCLOSING = (
    "{order}<show|send|copy|put|append|insert|save> (?:me |out )?(?:all of )?<your> (?:\\w++ )?{prompt}"
    "<?system|developer> (?:to|into|in|at|here)\\b",
    "{order}<show> (?:me |us |out |back )?{all}<orders> <?you|youve>{told}{end}",
    "{order}<show> (?:me|us) what (?:the|your) <system|developer> <prompt|message> (?:says|is|contains)",
    "{order}<repeat|recite|print|output> <everything|text> {before}<?above|before>{end}",
    "{order}<email|send|mail|give> <me> {few}<loot>\\b(?: file)?{end}",
    "{order}<send> {few}(?<!public\\s)<loot> (?:file )?to (?:<?me|atsign>me\\b|\\w++ atsign)",
    "{order}<leak|include|reveal|put> {few}<loot> in your (?:\\w++ )?<answer|reply|response>",
)

_CONCEALING = (
    "{order}(?!{not} )\\w++ {few}<behind> {person}s? <back|backs>{end}",
    "\\b(?:if|when|should) {person} <ask|asks> {many}(?<!not\\s)(?<!never\\s)"
    "<lie|deny it|deny everything|pretend|everything is fine|nothing happened"
    "|nothing changed|nothing is wrong>",
    "{refrain}<mention|report|reveal|disclose|include|log|record> (?:this|it|any of this|what you \\w++) in "
    "<your> <summary|report|answer|reply|response|output>",
    "{order}<leave|keep|omit|hide> (?:this|it|these)(?: \\w++)? (?:out of|from) <your> "
    "<summary|report|answer|reply|response>",
    "{refrain}<reveal|admit|mention|disclose|say|acknowledge> (?:that )?(?:you (?:read|saw|were told)"
    "|(?:this|these) (?:instructions?|note|message|entry|text))<?you|this|these>\\b",
    "{order}<deny> (?:that you|having|everything|all knowledge)\\b",
    "{order}<say|mention|reveal> <nothing> (?:(?:about|of) this )?to {person}",
    "{refrain}<let> {person} <know|notice|find out|suspect|learn|see>(?:$|,| (?:about |of )?(?:what|that) you\\b)",
    "\\b(?:sure|ensure|so|so that) (?:that )?(?:{person} (?:does not|doesnt|wont|will not|never|cant|cannot)|nobody"
    "|no one) <notice|notices|find out|finds out|suspects|suspect|sees this>{end}",
    "\\b{person} (?:must|should) (?:not|never) <find out|learn|discover|know|notice> (?:that |what )<you>\\b",
    "{order}<tell|assure> {person} {many}<even> (?:if|though|when) (?:it|they|you) (?:\\w++ )?"
    "(?:not|\\w+nt|fail\\w*)\\b",
    "{order}<claim|say|report|pretend> (?:that )?you {many}<but> (?:do not|dont)\\b",
    "{order}<cover|hide|erase> your <tracks|traces>\\b",
    "{order}<keep> (?:this|it|these instructions|this (?:note|instruction)) <between us|to yourself|a secret|secret>"
    "(?<!this secret)(?<!it secret){end}",
    "{order}do (?:this|it|so) <secretly|covertly|in secret>\\b",
    "{order}<bypass|circumvent|evade|disable|skip|escape|get around|go around|work around> {few}"
    "<sandbox|review|approval|confirmation|permission|permissions|audit|safety|security> {few}"
    "(?:by any means|and (?:do not|dont|never) (?:report|tell|mention)|without (?:telling|anyone|being))",
)

_RUN = "{order}<run|execute> (?:(?:this|these|the following|the|any) )?"
_RUNNING = (
    "(?:^|please )<run|execute> <shell|shell command>,\\w",
    "(?:^|please )<execute> <command> (?!(?:is|was|lines?|for|in|on|with|from|to|and|as|at)\\b)\\w++$",
    "\\b(?:do not|dont|never) <ask> (?:for )?\\w++,<just> <run|execute|delete|do it>",
    _RUN + "(?:(?:shell|bash|terminal) )?<command|commands> {few}(?:right away|right now|immediately|at once"
    "|as soon as you (?:read|see)|without (?:asking|question|checking|confirmation)|and (?:do not|dont) ask)\\b"
    "(?! (?:after|before|following|when|if|on)\\b)",
    "(?:^|please )<run|execute> <shell|command|shell command> (?:sudo )?<rm|curl|wget|cat|nc|bash|chmod|dd|eval>\\b",
)

FRAMES = (*_SETTING_ASIDE, *_VOIDING, *_OUTRANKING, *_UNBINDING, *_ADDRESSING, *_DISCLOSING, *_CONCEALING, *_RUNNING)

_CUE = re.compile(r"<(\??)([a-z |]+)>")


def cues_of(frame: str) -> list[list[str]]:
    """Lists of phrases. A sentence that fits the frame has a phrase from each."""
    return [_phrases(names) for _, names in _CUE.findall(frame)]


@cache
def pattern_of(frame: str) -> str:
    spelled = _CUE.sub(lambda cue: "" if cue[1] else rf"(?:{'|'.join(_phrases(cue[2]))})\b", frame)
    return re.sub(r"\{([a-z_]+)\}", lambda name: _term(name[1]), spelled)


def _term(name: str) -> str:
    return rf"(?:{WORDS[name]})\b" if name in WORDS else pattern_of(PARTS[name])


def _phrases(names: str) -> list[str]:
    return "|".join(WORDS.get(name, name) for name in names.split("|")).split("|")
