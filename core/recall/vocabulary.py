"""The few facts about English that matching needs."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = _set(
    """a about above after again against all also am an and any are as at be because been before being below between
    both but by can cannot could did do does doing done during each either else ever for from further had has have
    having he her here hers herself him himself his how i if in into is it its itself just me might more most much must
    my myself no nor not of on once only onto or other our ours ourselves own please same shall she should so some such
    than that the their theirs them themselves then there these they this those through to too until upon us very was
    we were what when where whether which while who whom whose why will with within would you your yours yourself"""
)

# Words that say how a task is put, not what it is about. They help to rank, but alone they match nothing.
WEAK_WORDS = _set(
    """add anything change check code create describe down explain file find fix get give go happen hello help
    implement keep kind know let like likely look make many maybe mention need new now off ok okay one out over project
    put really run say see set show something sort still take tell thank thing think try type up update use want way
    work write yes"""
)

# Words that a task of any subject may hold. One of them alone does not make a fact relevant to a longer task.
EVERYDAY_WORDS = _set(
    """actual allow already always another anyway back bad best better big bit call case come continue correct current
    different easy end enough error even every everything fail fine first follow good great happy hard idea instead
    issue last later least leave less little long lot main mean miss move never next nice nothing old open part place
    point possible problem question quick ready reason result right seem simple small start step stop sure time today
    turn well wrong"""
)

# Irregular forms, which no suffix stemmer brings together.
BASE_FORMS = {
    form: group.split(":")[0]
    for group in _set(
        """become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
        child:children choose:chose:chosen come:came draw:drew:drawn drive:drove:driven eat:ate:eaten fall:fell:fallen
        feel:felt find:found fly:flew:flown forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given
        go:went:gone:goes grow:grew:grown hear:heard hide:hid:hidden hold:held index:indices keep:kept know:knew:known
        lead:led lose:lost make:made man:men mean:meant meet:met pay:paid person:people rebuild:rebuilt
        rewrite:rewrote:rewritten ride:rode run:ran say:said see:saw:seen sell:sold send:sent shoot:shot show:shown
        sing:sang:sung sleep:slept speak:spoke:spoken spend:spent take:took:taken teach:taught tell:told think:thought
        throw:threw:thrown understand:understood wear:wore:worn win:won woman:women write:wrote:written
        add:added:adding deploy:deployment:deployments"""
    )
    for form in group.split(":")[1:]
}
