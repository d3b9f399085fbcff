"""Numbers, units, dates and times, each brought to one spelling."""

import re
from decimal import Decimal

_UNITS = {
    "duration": {
        "ns nanosecond": "1e-9",
        "µs μs microsecond": "1e-6",
        "ms msec millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "d day night": "86400",
        "wk week": "604800",
        "fortnight": "1209600",
        "month": "2629800",
        "quarter": "7889400",
        "yr year": "31557600",
    },
    "size": {
        "byte": "1",
        "kb kilobyte": "1e3",
        "mb megabyte": "1e6",
        "gb gigabyte gig": "1e9",
        "tb terabyte": "1e12",
        "kib ki": "1024",
        "mib mi": "1048576",
        "gib gi": "1073741824",
        "tib": "1099511627776",
    },
    "length": {"mm millimetre millimeter": "0.001", "cm centimetre centimeter": "0.01", "metre meter": "1",
               "km kilometre kilometer": "1000", "mile": "1609.344", "ft foot feet": "0.3048", "inch inches": "0.0254"},
    "mass": {"mg": "0.001", "g gram": "1", "kg kilogram kilo": "1000", "tonne": "1e6",
             "lb lbs": "453.592", "oz ounce": "28.3495"},
    "speed": {"km/h kph": "1", "m/s": "3.6", "mph": "1.609344", "knot": "1.852"},
    "frequency": {"hz hertz fps": "1", "khz": "1e3", "mhz": "1e6", "ghz": "1e9"},
    "bandwidth": {"bps baud": "1", "kbps": "1e3", "mbps": "1e6", "gbps": "1e9"},
    "power": {"w watt": "1", "kw kilowatt": "1e3"},
    "energy": {"wh": "1", "kwh": "1e3", "mwh": "1e6"},
    "current": {"µa μa ua": "1e-6", "ma milliamp": "0.001", "amp ampere": "1"},
    "volume": {"ml": "0.001", "litre liter": "1"},
    "voltage": {"mv millivolt": "0.001", "v volt": "1"},
    "percent": {"% percent pct": "1"},
    "pixels": {"px pixel": "1"},
    "points": {"pt dp": "1"},
    "characters": {"character char": "1"},
    "degrees": {"° degree °c": "1"},
    "dollars": {"$ dollar usd": "1", "cent": "0.01"},
    "euros": {"€ euro eur": "1"},
    "pounds": {"£ gbp": "1"},
    "number": {"k thousand": "1e3", "million": "1e6", "billion": "1e9", "hundred": "100", "dozen": "12"},
}  # fmt: skip
# Spelling -> (dimension, size in the dimension's base unit).
UNITS = {
    spelling + plural: (dimension, Decimal(size))
    for dimension, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
    for plural in (("", "s") if len(spelling) > 2 or spelling == "hr" else ("",))
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TEENS = "seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: str(number) for number, word in enumerate(f"{_SMALL} {_TEENS}".split())} | {
    f"{ten}-{unit}".removesuffix("-zero"): f"{tens}{units}"
    for tens, ten in enumerate(_TENS.split(), 2)
    for units, unit in enumerate(_SMALL.split()[:10])
}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FRACTIONS = {"half": "0.5", "quarter of": "0.25", "tenth of": "0.1"}
MONTHS = {name: number for number, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9}

# Spelling -> (slot, value), for values written as words.
NAMED_VALUES = {day + plural: ("weekday", day) for day in _WEEKDAYS.split() for plural in ("", "s")} | {
    "hourly": ("period", "3600"),
    "daily": ("period", "86400"),
    "weekly": ("period", "604800"),
    "fortnightly": ("period", "1209600"),
    "monthly": ("period", "2629800"),
    "quarterly": ("period", "7889400"),
    "yearly": ("period", "31557600"),
    "annually": ("period", "31557600"),
    "nightly": ("period", "86400"),
    "midnight": ("time", "00:00"),
    "noon": ("time", "12:00"),
    "twice": ("number", "2"),
    "a single": ("number", "1"),
    "half": ("percent", "50"),
    "and a half": ("fraction", "0.5"),
    "thrice": ("number", "3"),
    "a dozen": ("number", "12"),
    "a hundred": ("number", "100"),
    "a thousand": ("number", "1000"),
    "a million": ("number", "1000000"),
    "forever": ("duration", "forever"),
    "indefinitely": ("duration", "forever"),
}

_AMOUNT = re.compile(r"([$€£]?)(-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?)-?([a-zµμ%°€/]{0,12})")
_TIME = re.compile(r"(\d{1,2})(?::(\d\d))?(am|pm)?")
_SHAPES = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)"
    r"|(?P<address>\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d{1,5})?|localhost:\d+)"
    r"|(?P<version>v\d++(?:\.\d++)*+|\d++(?:\.\d++){2,}+(?:-[\w.]+)?|\d++(?:\.\d++)*\.x)"
    r"|(?P<dimensions>\d++[x×]\d++|\d{3,4}p)"
    r"|(?P<colour>#[0-9a-f]{6})"
    r"|(?P<email>[\w.+-]++@[\w.-]++)"
    r"|(?P<region>(?:us|eu|ap|sa|ca|europe|asia)-[a-z]++-?\d)"
)


def scaled(number: str, unit: str) -> tuple[str, str]:
    """Return the dimension and the amount in its base unit: `30000 ms` gives what `30 s` gives."""
    dimension, size = UNITS[unit]
    return dimension, f"{(Decimal(number) * size).normalize():f}"


NAMED_VALUES |= {
    f"{fraction} {article} {unit}": scaled(share, unit)
    for fraction, share in _FRACTIONS.items()
    for article in ("a", "an")
    for unit in ("second", "minute", "hour", "day", "year", "kilobyte", "megabyte", "gigabyte", "million")
}


NAMED_VALUES |= {
    f"one in {whole}": ("percent", share)
    for whole, share in (("two", "50"), ("four", "25"), ("five", "20"), ("ten", "10"), ("twenty", "5"))
}


def plus_half(amount: str, unit: str) -> str:
    """Add half a unit to an amount that is in the base unit already."""
    return f"{(Decimal(amount) + UNITS[unit][1] / 2).normalize():f}"


def clock_time(text: str) -> str | None:
    """Read `5pm` or `17:00`."""
    match = _TIME.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    hour = int(match[1]) % 12 if match[3] else int(match[1])
    if match[3] == "pm":
        hour += 12
    return f"{hour:02}:{match[2] or '00'}"


def read_value(text: str) -> tuple[str, str] | None:
    """Return the slot and the value of one lower-case word with a digit in it, if it is a value."""
    if text.isascii() and text.isdigit() and len(text) <= 18:
        return "number", text
    if text[0] == ":" and text[1:].isascii() and text[1:].isdigit():
        return "port", text[1:]
    if match := _SHAPES.fullmatch(text):
        return str(match.lastgroup), text.removeprefix("v") if match.lastgroup == "version" else text
    if time := clock_time(text):
        return "time", time
    if not (match := _AMOUNT.fullmatch(text)):
        return None
    currency, number, unit = match[1], match[2].replace(",", ""), match[3]
    if currency:
        return scaled(scaled(number, unit)[1] if unit == "k" else number, currency) if unit in ("", "k") else None
    if unit in UNITS:
        return scaled(number, unit)
    if unit in ("st", "nd", "rd", "th"):
        return "ordinal", number
    # A unit that is unknown or ambiguous (`5m`) compares only with itself.
    return (f"unit:{unit}" if unit else "number"), number
