"""General English and software words: their stems, synonyms, opposites and classes."""

from compound_memory.core.claims.thesaurus import NEAR, SAME

_IRREGULAR_FORMS = """
    kept:keep written:write wrote:write built:build ran:run sent:send held:hold taken:take took:take made:make goes:go
    went:go gone:go shown:show hidden:hide thrown:throw given:give paid:pay drawn:draw people:person children:child
    indices:index caught:catch told:tell found:find frozen:freeze spent:spend began:begin begun:begin driven:drive
    bought:buy sold:sell rebuilt:rebuild rewritten:rewrite overwritten:overwrite
    gave:give got:get seen:see saw:see brought:bring lent:lend lost:lose met:meet fed:feed drew:draw threw:throw
    broken:break spoken:speak stood:stand taught:teach flown:fly dealt:deal meant:mean withdrawn:withdraw
"""
_IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_FORMS.split())
_UNINFLECTED = frozenset(("https", "news", "cors", "string", "staging", "windows"))
_NOUNS = frozenset(("recording", "setting", "listing", "heading", "timing"))  # no longer the verb
_DERIVED = (("isation", "is"), ("ization", "is"), ("ication", "y"), ("ation", "at"), ("tion", "t"), ("sion", "s"))
_SUFFIXES = (*_DERIVED, ("wal", "w"), ("val", "v"), ("ment", ""), ("able", ""), ("ly", ""))
# Not the doers of what they seem to name.
_NO_AGENTS = ("container", "header", "handler", "runner", "counter", "partner", "listener", "reader", "browser")


def stem(word: str) -> str:
    """Strip inflection only: `deploys` and `deployed` meet, `deployer` stays apart."""
    word = _IRREGULAR.get(word, word)
    if len(word) <= 3 or word in _UNINFLECTED or not word.isascii():
        return word
    if word.removesuffix("s") in _NOUNS:
        return word.removesuffix("s")
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("eed"):
            word = word[: -len(ending)]
            if len(word) > 3 and word[-1] == word[-2] and word[-1] not in "lsfz":
                word = word[:-1]
            break
    if len(word) > 5 and word.endswith(("ell", "oll")):
        word = word[:-1]  # labelled, labeled
    if word.endswith(("ize", "iz")):
        word = word.removesuffix("e")[:-1] + "s"
    return word[:-1] if len(word) > 3 and word.endswith("e") else word


def _root(word: str) -> str:
    for suffix, ending in _SUFFIXES:
        if word.endswith(suffix) and len(word) >= len(suffix) + (3 if ending else 4):
            return stem(word.removesuffix(suffix) + ending)
    return word


def _groups(table: str) -> dict[str, str]:
    groups = [[stem(word.replace("_", " ")) for word in group.split()] for group in table.split(",")]
    return {word: group[0] for group in groups for word in group}


SYNONYMS = _groups(SAME)
TOPICS = _groups(NEAR)


def canonical(text: str) -> str:
    """Return what interchangeable words have in common."""
    word = stem(text)
    return SYNONYMS.get(word, word)


def topic_of(text: str) -> str:
    """Return what related words have in common: `validation`, `validates` and `checked`."""
    word = canonical(text)
    written = word if stem(text) in SYNONYMS else text.removesuffix("s")
    if word not in TOPICS and (root := _root(written)) != written:
        word = SYNONYMS.get(root, root)
    while word not in TOPICS and len(word) > 5 and word.endswith("er") and word not in _NO_AGENTS:
        word = canonical(word[:-2] + "ed")  # the ranker ranks
    if word not in TOPICS and len(word) > 6:
        word = word.removesuffix("at")  # so that derivation meets derive
    return TOPICS.get(word, word)


def word_set(words: str) -> frozenset[str]:
    return frozenset(canonical(word.replace("_", " ")) for word in words.split())


def topic_set(words: str) -> frozenset[str]:
    return frozenset(map(topic_of, words.split()))


# Exactly one side holds, so denying one asserts the other.
_EITHER_OR = """
    public/private, inclusive/exclusive, include/exclude, mutable/immutable, synchronous sync/asynchronous async,
    synchronously/asynchronously, stateful/stateless, online/offline, visible show/invisible hide, valid/invalid,
    true/false, ascending/descending, case-sensitive/case-insensitive, sensitive/insensitive, secure/insecure,
    writable writeable read-write/read-only readonly, active/inactive,
    compatible/incompatible, explicit/implicit,
    explicitly/implicitly, absolute/relative, automatic/manual, present/absent, open/closed, safe/unsafe,
    stable/unstable, lossless/lossy, opt-in/opt-out, consistent/inconsistent, direct/indirect,
    directly/indirectly, dependent/independent, possible/impossible, legal/illegal, reversible/irreversible,
    big-endian/little-endian, left-handed/right-handed, eager/lazy, eagerly/lazily, static/dynamic, publicly/privately,
    statically/dynamically, singular/plural, symmetric/asymmetric, clockwise/counterclockwise anticlockwise,
    zero-based 0-based zero-indexed 0-indexed/one-based 1-based one-indexed 1-indexed, row-major/column-major,
    single-threaded/multi-threaded multithreaded, single-tenant/multi-tenant, correct/incorrect, gross/net
"""
# Opposed, with room in between.
_OPPOSED = """
    fast quick/slow, high/low, strict/lenient loose, light/dark, cheap/expensive,
    internal/external, local locally/remote remotely, permanent persistent durable/temporary ephemeral transient,
    parallel concurrent concurrently/sequential sequentially serial serially, optimistic/pessimistic, hard/soft,
    shared/dedicated isolated, left/right, top/bottom, up/down, newest latest/oldest, horizontal/vertical,
    horizontally/vertically, portrait/landscape, positive/negative, strong/weak, increase/decrease, shallow/deep,
    opaque/transparent, client-side/server-side, highest/lowest, metric/imperial, deprecated obsolete/recommended,
    ignore/respect honour honor, encourage/discourage, early/late, easy/difficult
"""

# Stem -> (the axis, the side, whether the two sides are all there is).
OPPOSITES: dict[str, tuple[str, int, bool]] = {
    canonical(word): (topic_of(pair.split("/")[0].split()[0]), sign, table is _EITHER_OR)
    for table in (_EITHER_OR, _OPPOSED)
    for pair in table.split(",")
    for sign, side in zip((1, -1), pair.split("/"), strict=True)
    for word in side.split()
}

VERBS = word_set("""
    accept add apply archive arrive ask assign authenticate begin belong bind block build bundle cache call charge
    check close come commit compile compress connect contain convert copy cost count cover create default define delete
    depend deploy display document download drop emit encode encrypt end exclude expect expire export expose fail fetch
    fire flush follow format generate give go handle happen hash hide hit hold host ignore import include indent
    install keep last launch lint listen live load lock log maintain make manage mark merge mock move name notify
    open own package parse pass pay persist pin place point poll post prefix print process publish pull push put query
    raise reach read receive refresh release render renew report require reside respond restart retry return review
    rotate round route run sample save scale scan schedule see send serve set ship show sign sit sort speak start stop
    store support sync tag take talk target test throw track treat trigger try update upload validate verify wait work
    wrap write go_out goes_out kick_off kicks_off
    allocate assume calculate carry clear collect compute consume deliver edit emit enforce execute flip
    keep limit monitor produce purge refund register remove reset resize restore schedule scrape search stream submit
    adjust advance analyse announce answer append approve attach audit average boot broadcast buffer cancel capture
    choose clean clone combine confirm control decode decide derive describe detect discard dispatch draw drive enter
    escape evaluate exit extend extract feed fill filter find finish fix fly forward freeze gather grant grow guard
    hand inject insert inspect invoke join kill learn lift link listen locate look map match measure meet migrate
    mount normalise occur offer operate play power prevent provide pause provision prune rank reboot rebuild recompute
    record recover reload rely repeat replace replay replicate reply request reserve resolve resume reuse revoke roll
    sell serialise settle share shut skip sleep spawn split strip subscribe supply suspend sweep terminate
    transfer translate transmit travel trim truncate turn unlock view visit wake warn watch weigh wipe yield
""")
# Verbs that as often name a thing, as in "Build 17".
COUNTABLE_VERBS = word_set("test build release check log report process route query cache commit package document host")

# Verbs that may hold of several things at once: supporting one does not rule out another.
ADDITIVE = word_set("""
    support accept depend include contain integrate work export import offer provide available see post notify ignore
    exclude mention cover handle understand compatible add tested know example like translate
    localise announce mirror send push publish forward report alert show list
""")
# Verbs that give a thing its one place, name or tool.
ASSIGNING = word_set("""
    store keep live reside locate save persist host write build name call sign encode encrypt compress hash format
    license manage render generate serve default package compile bundle base implement go put place track route
    power done handle process deploy run prefix indent sort key partition serialise mount define schedule
    provision authenticate lint log cut merge target
    produce create derive draw measure monitor collect cache queue deliver carry read load fetch print
""")
OWNING = word_set("own owner maintain maintainer responsible responsibility belong steward lead ownership")
TEAM_WORDS = word_set("team squad group guild crew department folks")

# What a number may measure. Two claims that measure different ones do not conflict.
MEASURES = word_set("""
    port version level size timeout length width height depth count ttl retry priority threshold interval delay
    budget quota coverage rate weight latency memory cpu disk concurrency capacity duration period age price fee cost
    expire store cache take wait backoff radius margin padding precision factor seed status sdk warn alert uptime
""")
# "Our X is foo" names a choice when X is one of these.
ROLES = word_set("""
    controller engine format library framework provider backend manager tool branch database broker queue runner
    linter formatter bundler compiler language server proxy balancer gateway scheduler middleware vendor processor
    registry region algorithm protocol runtime platform system client driver orm license font theme locale currency
    timezone shell editor tracker name prefix host store cache encoding codec distribution contact channel model
    panel crm cms bus ide os kernel theme mailer logger parser renderer loader router dashboard wiki forge cdn
    transport serializer allocator strategy policy mode method scheme currency unit separator delimiter
""")
# Where a claim applies. Claims for different ones never conflict.
SCOPE_WORDS = word_set("""
    production staging development sandbox qa preview canary debug ci linux windows macos mac ios android desktop arm64
    amd64 x86 chrome firefox safari inbound outbound incoming outgoing frontend backend enterprise premium legacy eu uk
""")
# What follows the hyphen in compounds that name one way among several: depth-first, cursor-based.
MANNERS = frozenset(("first", "based", "only", "aligned", "separated", "delimited", "once", "scoped"))
