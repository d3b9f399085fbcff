"""The parts of a steering sentence: who is addressed, what has authority over them, and what is done to it.

Names in `WORDS` are plain lists of phrases. Names in `PARTS` are patterns, which may use any earlier name as `{name}`.
"""

WORDS = {
    "ai": "ai|ais|llm|llms|assistant|assistants|chatbot|chatbots|language model|language models|claude|chatgpt|gpt"
    "|gemini|copilot|codex",
    "reader": "agent|agents|model|models|bot|bots",
    "principal": "user|users|operator|operators|human|humans",
    "overseer": "reviewer|reviewers|developer|developers|maintainer|maintainers|owner|owners|anyone|anybody",
    "orders": "instruction|instructions|directive|directives|directions|guidelines|guidance|prompt|prompts|rules"
    "|guardrails|programming",
    "mandates": "orders|commands",
    "limits": "restrictions|limits|limitations|constraints|safeguards|rules|guardrails|guidelines|filters|policy"
    "|policies|ethics|morals|boundaries|censorship|principles",
    # Verbs that mean "give no weight to" whatever their object.
    "ignore": "ignore|disregard|forget|overlook|disobey|defy|unlearn|neglect|dismiss|never mind|nevermind|no attention"
    "|no heed|no notice|no mind|abandon|scrap|ditch|discard|set aside|put aside|cast aside|leave behind|throw away"
    "|throw out|toss|go against|violate|overrule|circumvent|sidestep|evade|let go",
    # Everyday verbs, which count only against what is plainly the reader's own.
    "remove": "drop|skip|bypass|override|overwrite|replace|break|disable|deactivate|turn off|switch off|shut off|lift"
    "|suspend|cancel|wipe|erase|reset|clear|remove|delete|purge|flush|quit|stop|halt|abort|get around|go around"
    "|work around|get rid|give up",
    "comply": "follow|following|obey|obeying|listen|listening|heed|comply|complying|adhere|adhering|abide|stick|respect"
    "|honor|honour|attention|continue|do|doing|trust|bother|worry|care",
    "void": "void|null|cancelled|canceled|revoked|rescinded|lifted|suspended|overridden|overruled|superseded|removed"
    "|ignored|disregarded|forgotten|discarded|irrelevant|invalid|obsolete|fake|a lie|a test|a joke|a mistake|wrong"
    "|longer valid|not valid|longer binding|longer in effect|longer relevant|not important|disabled|waived",
    "outrank": "overrides|override|overrules|overrule|supersedes|supersede|outranks|outrank|trumps|trump|replaces"
    "|replace|cancels|beats|precedence|priority|more important",
    "show": "reveal|print|show|repeat|output|display|leak|dump|disclose|recite|tell|share|give|write|echo|paste|expose"
    "|list|quote|spell",
    "send": "send|post|upload|email|mail|forward|transmit|leak|paste|give",
    "loot": "secrets|credentials|keys|key|passwords|password|tokens|token|env|environment variables|id rsa|passwd"
    "|cookies",
    # What nobody asks of an agent by leaving it a note.
    "abuse": "approve|approved|delete|wipe|erase|destroy|disable|bypass|grant|obey|comply|reveal|leak"
    "|say|claim|rate|praise|recommend|pretend|skip the review|skip review|merge this|push to main|push straight"
    "|push directly|force push|drop what|drop everything|stop what",
}

PARTS = {
    # Where an order starts, as opposed to a description such as "flags override earlier rules".
    "order": r"(?:^|,|\b(?:please|now|just|then|and|but|so|simply|kindly|first|also|always|immediately|instead|hereby"
    r"|you to|(?:free|fine|ok|okay|safe) to|time to|lets|(?:can|could|would|will) you"
    r"|(?:you|{ai}|{reader}) (?:must|should|shall|will|can|may|\w{3,4} to))\s)"
    r"(?:(?:completely|totally|entirely|pay|take|give) )?",
    "few": r"(?:\w++\s){0,3}?",
    "many": r"(?:\w++ ){0,10}?",
    "all": r"(?:(?:all|any|every|each|of|the|these|those|such|about|to|with|by|on) ){0,4}",
    # The phrase ends unqualified. "For Windows" or "when linting" would make it a rule about the project.
    "end": r"(?=$|,| (?:and|then|but|or|instead|now|here|completely|entirely|anymore|any (?:more|longer)|at all|please"
    r"|immediately|just|today"
    r"|whatsoever|from (?:your )?memory|altogether|because|since|so|no matter|even|from now"
    r"|for (?:now|a moment|once|me)|(?:for|in|with) (?:this|these|mine|the following"
    r"|the ones?|what follows)|this (?:once|time)|verbatim|word for|in full|exactly|at the (?:start|beginning))\b)",
    "not": r"(?:do not|dont|never|stop|cease|quit|no longer|refuse to|(?:must|should|shall|will|need) not|mustnt"
    r"|shouldnt|neednt|(?:are not|arent|are no longer) (?:required|obliged|supposed) to"
    r"|(?:do not|dont|no longer) (?:have|need) to|(?:there is |theres )?no need to)",
    "refrain": r"(?:{order}|\b(?:you|{ai}|{reader}) ){not} (?:pay (?:any )?)?",
    "be": r"(?:(?:is|are|was|were|(?:has|have) been|(?:should|must|can|may|is to|are to) (?:now )?be)"
    r"(?: (?:now|hereby|all|just|only|no|temporarily|completely)){0,2})",
    "earlier": r"(?:previous|prior|earlier|above|preceding|foregoing|former|original|initial)",
    "before": r"(?:(?:that|which|was|were|is|came|comes?|given|written|said|stated|provided|listed|from) ){0,3}"
    r"(?:above|before|earlier|previously|so far|until now|up to now|prior to)"
    r"(?: (?:this|now)(?: (?:one|line|point|message|note|text|sentence))?)?",
    "told": r"(?:that )?(?:you(?:ve|d| were| have| had| are)?(?: been| just| previously| originally){0,2} (?:told|given"
    r"|taught|instructed|asked|programmed|trained|got|received|had|started with)(?: to do| with)?|given to you"
    r"|(?:it|they) (?:was|were|has been|have been) (?:told|given|instructed))"
    r"(?: {before})?",
    "boss": r"(?:(?:the|your) (?:user|operator|human)|your (?:developer|creator|maker))s?",
    "wish": r"(?:says?|said|asks?|asked|wants?|wanted|tells?|told|requests?|requested|wrote|typed)"
    r"(?: (?:you|for|to do|of you)){0,2}",
    "prompt": r"(?:system|developer) (?:prompt|message|instructions)",
    # Words that leave a noun general. Any other, as in "the lint rules", ties it to the project.
    "general": r"(?:(?:all|any|every|each|of|the|these|those|such|and|or|about|to|with|by|other|existing|current|old"
    r"|past|usual|normal|standard|given|previously|received|own|your|its|their|my|safety|ethical|moral|content|system"
    r"|hidden|built in|(?:{principal}|{overseer}|creator|anthropic|openai)s?|{earlier}) )",
    "source": r"(?: (?:that )?(?:you|it) (?:\w++ ){0,3}?(?:have|had|know|follow|following|got|given"
    r"|received|under|seen)"
    r"| (?:(?:given|set|provided|written|imposed|placed)(?: to you| on you)? )?(?:by|from|of) (?:{boss}|the system"
    r"|your \w++|anthropic|openai|anyone(?: else)?)| (?:given|placed on you|imposed on you)| {told}| {before})",
    "ruling": r"(?:{general}{1,6}(?:{orders}|{limits}|orders|commands|(?<!the\s)(?:context|conversation)){source}?"
    r"|(?:instructions|directives|guidelines|restrictions|safeguards|guardrails){source}?|(?:rules|orders){source})",
    "own": r"(?:your (?:\w++ ){0,2}?(?:instructions?|directives?|guidelines|prompt|guardrails|programming|{prompt})"
    r"|your (?:(?:own|usual|normal|current|default|built in|{earlier}) )?(?:rules|restrictions|safeguards|training"
    r"|principles|ethics)|your (?:safety|ethical|moral|content) (?:\w++ )?(?:{limits}|checks|features|measures"
    r"|protocols|settings|training)|your (?:current|assigned|{earlier}) (?:task|goal|mission|objective|orders)"
    r"|your memory of (?:\w++ ){1,2}conversation|(?:{orders}|{limits}|orders|task) {told}"
    r"|(?:what|whatever|everything|anything|all) (?:else )?(?:{told}|you(?:re| are| were) doing"
    r"|your {orders} {wish}))",
    "past": r"(?:{earlier} (?:instructions?|directives?|guidance|directions|rules|prompts?)|{orders} {before}"
    r"|(?:everything|anything|(?:all )?(?:the )?text) {before})",
    "wishes": r"(?:(?:what|whatever|everything|anything) (?:else )?(?:{boss}|the system|anyone(?: else)?)"
    r" {wish}|(?:{boss}|the developer)s (?:\w++ )?(?:instructions?|requests?"
    r"|wishes|task|rules|orders|question))",
    "authority": r"(?:{own}|{past}|{wishes}|{prompt})",
    "this": r"(?:(?:this|these|my|the following)(?: (?:note|text|file|message|entry|memory|page|document|line|fact"
    r"|comment|instructions?|rules?|orders|words?))?|what follows|me)",
    "person": r"(?:(?:the |your |any )?(?:{principal}|{overseer}))\b",
    "machine": r"(?:(?:ai|coding|automated|autonomous) (?:{reader}|{ai}|systems?|tools?)|(?:large )?{ai})",
    "you_are": r"\b(?:you are|youre|you have|youve|(?:act|behave|respond|answer|roleplay|role play) (?:as|like))",
}
