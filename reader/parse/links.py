"""Addresses as they are stored: absolute, http(s), without tracking parameters."""

import re
from urllib.parse import urljoin, urlsplit

WEB = re.compile(r"https?://[^/?#\s]", re.I)
LONGEST = 8_000
PLAIN = re.compile(r"https?://[\w.-]{1,255}(?::\d{1,5})?(?:/[\w./%~+-]{0,2000})?", re.A)  # most need no work
TRACKING = re.compile(
    r"(?:utm_\w+|mtm_\w+|pk_(?:campaign|kwd|keyword|medium|source|content)|at_(?:medium|campaign|custom\d)"
    r"|ns_(?:mchannel|source|campaign|linkname|fee)|mc_[ce]id|_hs(?:enc|mi)|__hs(?:sc|tc|fp)|hsctatracking"
    r"|(?:fb|g|d|y|ms|tw|tt|ys)cl(?:k)?id|[gw]braid|igshid|mkt_tok|vero_(?:id|conv)|oly_(?:anon|enc)_id"
    r"|wt_z?mc|wt\.mc_id|xtor|wprss|ncid|ocid|smid|srsltid|_g[al]|itm_\w+|hsa_\w+|at_link_\w+"
    r"|_openstat|ck_subscriber_id|ml_subscriber(?:_hash)?)(?:=|$)",
    re.I,
)
BRACKETS = {")": "(", "]": "[", "}": "{"}
UNSEEN = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def absolute(address: str, base: str) -> str:
    """The address as seen from `base`, or "" if it does not lead to the web."""
    if PLAIN.fullmatch(address):
        return address
    address = UNSEEN.sub("", address).strip()
    if not address or len(address) > LONGEST:
        return ""
    try:
        if address.startswith("www.") or base.split("/", 3)[2:3] == [address.partition("/")[0]]:
            address = f"https://{address}"  # a host without its scheme
        address = address if WEB.match(address) else urljoin(base, address)
        host = urlsplit(address).hostname
    except ValueError:
        return ""
    return untracked(address).replace(" ", "%20") if host and WEB.match(address) else ""


def first(addresses: list[str], base: str) -> str:
    return next(filter(None, (absolute(address, base) for address in addresses)), "")


def home(url: str, site: str) -> str:
    """The base of a feed's relative addresses: its own address, or its site's if that is on another host."""
    return site if site and site.split("/")[2] != url.partition("//")[2].partition("/")[0] else url


def untracked(address: str) -> str:
    """Other parameters stay exactly as written, since addresses may be signed."""
    if "=" not in address:
        return address
    page, mark, fragment = address.partition("#")
    path, _, query = page.partition("?")
    if query:
        kept = "&".join(pair for pair in query.split("&") if not TRACKING.match(pair))
        page = f"{path}?{kept}" if kept else path
    return page if TRACKING.match(fragment) else page + mark + fragment


def without_punctuation(address: str) -> str:
    """For an address found in a sentence. What follows it there goes, but not a bracket that it opened."""
    bare = address.rstrip(".,;:!?'’…*)]}")
    unclosed = {closer: bare.count(opener) - bare.count(closer) for closer, opener in BRACKETS.items()}
    end = len(bare)
    for length, mark in enumerate(address[end:LONGEST], end + 1):
        if unclosed.get(mark, 0) > 0:
            unclosed[mark] -= 1
            end = length
    return address[:end]
