"""The article in a web page, without the page's furniture."""

from reader.errors import Refusal


def extract(body: bytes, url: str) -> tuple[str, str]:
    """Clean HTML, and its plain text."""
    import trafilatura

    from reader.feeds.sanitise import plain, sanitise

    found = trafilatura.extract(
        body,
        url,
        output_format="html",
        include_comments=False,
        include_images=True,
        include_links=True,
        include_formatting=True,
    )
    content = sanitise(found or "", url)
    if not (text := plain(content)):
        raise Refusal("No article text was found on the page.")
    return content, text
