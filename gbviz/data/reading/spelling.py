"""What a single cell may look like. The patterns suit both Python and Arrow (RE2)."""

import re
from enum import Enum

# Missing wherever they stand, in any letter case.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "#n/a", "#na", "#div/0!"}
    | {"#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv", "#wert!"}
)
# In accounts these mean zero, so they cost no row its target unasked.
MAYBE_ZERO = frozenset({"nil", "-", "--", "---", "–", "—"})
# Missing among numbers, dates and booleans, but categories of their own among text.
PLACEHOLDERS = MAYBE_ZERO | {"none", "nat", "missing", "unknown", "n.d.", ".", ".."}
COMMENT_MARKS = ("#", "%", "//", "!")

# Any word may follow a number as its unit, but "A12" is no amount: only these may come before.
CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[¢-¥₠-⃀฿৳￠￡￥￦円元원]|(?i:rs|rp|kr|руб|грн)\.?|Fr\.|RM|zł|Kč|USD|EUR|GBP|CHF"
    "|JPY|CAD|AUD|NZD|INR|CNY|RMB|HKD|SGD|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RUB|UAH|TRY|BRL|MXN|ZAR|AED)"
)
_LETTER = "A-Za-zµÀ-ÖØ-öø-žΑ-ωΩЀ-ӿぁ-ヿ一-鿿가-힣"
_UNIT = rf"(?:{CURRENCY}|[%‰％]|[{_LETTER}°℃℉€$][{_LETTER}°/·²³]{{0,11}}\.?|[ck]?m[23])"
DIGITS = r"(?:[0-9](?:[0-9.,']| [0-9]{3})*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
NUMBER = (
    rf"(?P<lead>[-+(]?) ?(?P<before>{CURRENCY}?) ?(?P<inner>[-(]?)(?P<digits>{DIGITS})"
    rf"(?P<trail>[-)]?) ?(?P<after>{_UNIT}?)(?P<close>\)?)"
)
INFINITY = r"[-+]?(?i:inf|infinity)"
TYPOGRAPHY = str.maketrans("０１２３４５６７８９．，－−–’\xa0\u202f\u2009", "0123456789.,---'   ")

TOTAL = (
    r"(?i:(?:grand |overall )?totals?|totale|totaal|sum|summe|gesamt|insgesamt"
    "|(?:gesamt)?ergebnis|итого?|合计|合計|汇总|集計)"
)
STATISTIC = "(?i:average|avg|mean|median|min|max|count|std)"

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>(?i:{'|'.join(MONTHS)})(?i:uary|ruary|ch|il|e|y|ust|t|t?ember|o?ber)?)\.?"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12][0-9]{3}|[0-9]{2})"
_LONG_YEAR = r"(?P<year>[0-9]{4})"
CLOCK = (
    r"(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.](?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    "(?:[ \xa0\u202f]?(?P<half>(?i:[ap][.]?m[.]?)))?"
)
_ZONE = (
    r" ?(?P<zone>(?:UTC|GMT)? ?[-+][0-9]{1,2}(?::?[0-9]{2})?|Z|UTC|GMT)?"
    r"(?P<place>[A-Z]{2,4}T|MSK)?(?: \([A-Za-z ]+\)| UTC)?"
)
_TIME = rf"(?:(?:T|,? +(?:at )?){CLOCK}{_ZONE})?"
# `left` and `right` are the day and the month, in an order that the cell may not reveal.
DATES = (
    rf"{_LONG_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_DAY}{_TIME}",
    rf"(?P<left>[0-9]{{1,2}})[-/](?P<right>[0-9]{{1,2}})[-/]{_YEAR}{_TIME}",
    rf"(?P<left>[0-9]{{1,2}})\. ?(?P<right>[0-9]{{1,2}})\. ?{_LONG_YEAR}{_TIME}",
    rf"(?P<left>[0-9]{{2}})\.(?P<right>[0-9]{{2}})\.{_YEAR}{_TIME}",  # but not version 1.2.10
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH} +{_DAY}{_TIME} {_LONG_YEAR}",  # as the date command prints it
    rf"{_MONTH}[- ]{_LONG_YEAR}",
    r"(?P<year>(?:19|20)[0-9]{2})-(?P<month>0[1-9]|1[0-2])",
)


def without_groups(*patterns: str) -> str:
    """Returns one pattern that matches what any of these do, and captures nothing."""
    return re.sub(r"\(\?P<\w+>", "(?:", "|".join(patterns))


class Kind(Enum):
    """What a single cell looks like: missing, a value, or a word."""

    MISSING = "missing"
    VALUE = "value"  # a number, a date or a boolean
    WORD = "word"


_VALUE = re.compile(without_groups(NUMBER, INFINITY, *DATES, "(?i:true|false)"))
_LONGEST_VALUE = 64


def kind_of(cell: str) -> Kind:
    """Guesses whether a cell is missing, a value or a word, to find the separator and header."""
    if len(cell) > _LONGEST_VALUE:
        return Kind.WORD
    if cell.lower() in MISSING or cell.lower() in PLACEHOLDERS:
        return Kind.MISSING
    return Kind.VALUE if _VALUE.fullmatch(cell.translate(TYPOGRAPHY)) else Kind.WORD
