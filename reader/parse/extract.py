"""The article in a web page, without the page's menus, adverts and comments."""

from w3lib.encoding import html_to_unicode

from reader.errors import Refusal


def extract(body: bytes, content_type: str, url: str) -> str:
    """As clean HTML."""
    import trafilatura

    from reader.parse.html import sanitise, text_of

    found = trafilatura.extract(
        html_to_unicode(content_type, body)[1],
        url,
        output_format="html",
        include_comments=False,
        include_images=True,
        include_links=True,
        include_formatting=True,
    )
    content = sanitise(found or "", url)
    if not text_of(content):
        raise Refusal("No article text was found on the page.")
    return content
