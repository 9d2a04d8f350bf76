"""Time zones, as they are written after a time."""

import re
from collections.abc import Sequence
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# Hours east of UTC. A shared abbreviation has the meaning of RFC 822, or else its commonest: IST is India's.
_BY_OFFSET = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt cot", -4: "edt", -3.5: "nst",
    -3: "adt brt art", -2.5: "ndt", -2: "brst", 0: "z ut utc gmt wet 0000", 1: "bst cet met mez west wat",
    2: "cest mest mesz eet sast cat", 3: "eest msk eat idt trt", 3.5: "irst", 4: "msd", 5: "pkt mvt", 5.5: "ist slst",
    5.75: "npt", 7: "ict wib", 8: "sgt hkt awst myt pht wita", 9: "jst kst wit", 9.5: "acst", 10: "aest",
    10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _BY_OFFSET.items() for name in names.split()}
_LOCAL_HOURS = {("zh", "cst"): 8, ("he", "ist"): 2, ("ga", "ist"): 1, ("bn", "bst"): 6, ("tl", "pst"): 8}
_SEASONAL = {"et": "America/New_York", "ct": "America/Chicago", "mt": "America/Denver", "pt": "America/Los_Angeles"}

_OFFSET = re.compile(r"([+-])(\d\d?):?([0-5]\d)?(?::00)?(?![\d:/-])")
_ABBREVIATION = re.compile(rf"(?<![^\W\d])(?:{'|'.join([*_HOURS, *_SEASONAL])})\b")
_SPELT = re.compile(r"\b(?=(.))(?:eastern|central|mountain|pacific|india) (?=(.))(?:standard|daylight) time")
_REGION = re.compile(r"\b(?:[a-z]{4,}|etc|us)(?:/[a-z_]+){1,2}")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def take_zone(text: str, languages: Sequence[str] = ()) -> tuple[tzinfo, str]:
    """The zone in some lower-case text (UTC if none), and what is left. Raises ValueError for an impossible one."""
    if offset := _OFFSET.search(text):
        shift = int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if abs(shift) > timedelta(hours=14):
            raise ValueError(offset[0])
        rest = text.replace(offset[0], " ")
        for name in (_ASIDE, _REGION, _ABBREVIATION):
            rest = name.sub(" ", rest)
        return timezone(shift), rest
    text = _SPELT.sub(r"\1\2t", text)
    if found := _REGION.search(text) or _ABBREVIATION.search(text):
        return _named(found[0], languages), text.replace(found[0], " ")
    return UTC, text


def _named(name: str, languages: Sequence[str]) -> tzinfo:
    for language in languages:
        if (language, name) in _LOCAL_HOURS:
            return timezone(timedelta(hours=_LOCAL_HOURS[language, name]))
    if name in _HOURS:
        return timezone(timedelta(hours=_HOURS[name]))
    try:
        return ZoneInfo(_SEASONAL.get(name) or re.sub("^Us/|/(?:Utc|Gmt)$", lambda part: part[0].upper(), name.title()))
    except (KeyError, OSError):
        raise ValueError(name) from None
