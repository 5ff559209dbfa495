"""HTML as Markdown, with the page's content first and its menus last."""

import html_to_markdown
import lxml.etree
import lxml.html
from lxml.html import HtmlElement

_INVISIBLE = """//script | //style | //template | //svg | //iframe | //head | //title
    | //*[@hidden and @hidden != 'until-found']"""
_CONTENT = ("//main | //*[@role='main']", "//article")
_MENUS = """//nav | //*[@role='navigation' or @role='banner' or @role='contentinfo'] | //header//ul[.//a]
    | //*[self::aside or self::footer][not(ancestor::article or ancestor::main or ancestor::blockquote)]"""
_ONE_COLUMN_TABLES = "//table[not((tr | */tr)/*[2]) and not(.//th)]"
# A page with more has its addresses listed at the end, where they do not bury the text.
_MAX_INLINE_LINKS = 30


def to_markdown(html: str, url: str | None = None) -> str:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = lxml.etree.fromstring(html.encode(errors="replace"), parser)
    if page is None:
        return ""
    title = " ".join((page.findtext(".//title") or "").split())
    if url:
        page.make_links_absolute(url, handle_failures="discard")
    for element in page.xpath(_INVISIBLE):
        if element is not page:
            element.drop_tree()
    _simplify(page)
    _put_content_first(page)
    options = html_to_markdown.ConversionOptions(
        sup_symbol="^",
        extract_metadata=False,
        compact_tables=True,
        link_style="reference" if url and len(page.xpath("//a")) > _MAX_INLINE_LINKS else "inline",
        # Its own clean-up drops whole forms, and some sites put all of a page in one.
        preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
    )
    markdown = (
        html_to_markdown.convert(lxml.html.tostring(page, encoding="unicode"), options).content or ""
    ).strip()
    return f"# {title}\n\n{markdown}".strip() if title and not page.xpath("//h1") else markdown


def _simplify(page: HtmlElement) -> None:
    """Keep the words of images and of links that lead nowhere, and undo tables that only lay a page out."""
    for image in page.xpath("//img"):
        description = image.get("alt", "").strip()
        image.tag, image.text = "span", description and f" [Image: {description}] "
    for struck in page.xpath("//span[contains(@style, 'line-through')]"):
        struck.tag = "del"
    for link in page.xpath("//a"):
        link.attrib.pop("title", None)
        if not link.get("href", "").lower().startswith(("http:", "https:", "mailto:", "tel:")):
            link.tag = "span"
    for table in page.xpath(_ONE_COLUMN_TABLES):
        for element in table.xpath(". | thead | tbody | tfoot | tr | */tr | (tr | */tr)/td"):
            element.tag = "div"


def _put_content_first(page: HtmlElement) -> None:
    body = page.find("body")
    if body is None:
        return
    content = next((found[0] for path in _CONTENT if len(found := page.xpath(path)) == 1), body)
    if content not in (body, page):
        content.drop_tree()
        content.tail, body.text = body.text, None
        body.insert(0, content)
    for menu in page.xpath(_MENUS):
        if menu not in (body, page, content):
            menu.drop_tree()
            menu.tail = None
            body.append(menu)
