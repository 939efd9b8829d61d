"""What commentators call a club."""

import re

_FORM_OF_CLUB = re.compile(r"^AFC | (?:A?FC|[WL]FC|Women|Ladies|Women's)$")
# Only these are known by their first word. "Bristol City" and "Dundee United" are not.
_KNOWN_BY_TOWN = re.compile(
    r"(?:Birmingham|Cardiff|Coventry|Hull|Leicester|Norwich|Stoke|Swansea)(?= City$)"
    r"|(?:Leeds|Newcastle|West Ham)(?= United$)|Tottenham(?= Hotspur$)|Bolton(?= Wanderers$)"
    r"|(?:Huddersfield|Ipswich|Luton)(?= Town$)|Blackburn(?= Rovers$)|Derby(?= County$)"
    r"|(?:Charlton|Wigan)(?= Athletic$)|Brighton(?= (?:&|and) Hove Albion$)"
    r"|West Brom(?=wich Albion$)"
)


def short_names(teams: list[str]) -> list[str]:
    plain = [_FORM_OF_CLUB.sub("", name) for name in teams]
    short = [town[0] if (town := _KNOWN_BY_TOWN.match(name)) else name for name in plain]
    # "Los Angeles FC" and "New York City FC" need their letters.
    kept = [n if " " in s and n == f"{s} FC" else s for n, s in zip(teams, short, strict=True)]
    return kept if len(set(kept)) == len(kept) else teams
