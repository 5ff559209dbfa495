"""What a model writes is shown as Markdown, and can do nothing."""

import json

from tests.support.gateway import gateway_url
from tests.support.web_app import say, sign_in

RENDER = """(async (texts) => {
    const {renderMarkdown} = await import("/app/markdown/blocks.js");
    return texts.map(text => {
        const element = renderMarkdown(document.createElement("div"), text);
        for (const bar of element.querySelectorAll(".bar")) bar.remove();
        return element.innerHTML.replace(/ (dir|tabindex|title|target|rel)="[^"]*"| class=""/g, "");
    });
})"""
CASES = {
    "*a* **b** ***c***": "<p><em>a</em> <strong>b</strong> <em><strong>c</strong></em></p>",
    "~~d~~ `*e*`": "<p><del>d</del> <code>*e*</code></p>",
    "**a *b* c** and **Note:** d": "<p><strong>a <em>b</em> c</strong> and <strong>Note:</strong> d</p>",
    "**注意。**这是": "<p><strong>注意。</strong>这是</p>",
    "snake_case_name, 2*3*4, a * b * c, \\*x\\*": "<p>snake_case_name, 2*3*4, a * b * c, *x*</p>",
    "one\r\ntwo\r\n\r\n## C#\n---": "<p>one<br>two</p><h3>C#</h3><hr>",
    "3. a\n   - b\n\n4. c": '<ol start="3"><li><p>a</p><ul><li><p>b</p></li></ul></li><li><p>c</p></li></ol>',
    "- [x] done\n> said": "<ul><li><p>☑ done</p></li></ul><blockquote><p>said</p></blockquote>",
    "```py\n# <b>\n\n  cut": '<div class="code-block"><pre><code># &lt;b&gt;\n\n  cut</code></pre></div>',
    "a|b\n-|-:\n`x\\|y`|2": '<div class="table"><table><thead><tr><th>a</th><th class="right">b</th></tr></thead>'
    '<tbody><tr><td><code>x|y</code></td><td class="right">2</td></tr></tbody></table></div>',
    "(See https://a.test/b_(c).)": '<p>(See <a href="https://a.test/b_(c)">https://a.test/b_(c)</a>.)</p>',
    "[**a**](https://a.test) &amp; &copy": '<p><a href="https://a.test"><strong>a</strong></a> &amp; &amp;copy</p>',
    "![cat](https://a.test/c.png)": '<p><a href="https://a.test/c.png">Image: cat</a></p>',
    "[a](javascript:alert(1)) [b](data:text/html,x) [c](#/runs)": "<p><span>a</span> <span>b</span> <span>c</span></p>",
    "<script>alert(1)</script>": "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
}  # fmt: skip


async def test_markdown_is_rendered_and_markup_is_not(tab, app, model):
    await sign_in(tab, app)
    assert await tab.evaluate(f"{RENDER}({json.dumps([*CASES])})") == [*CASES.values()]

    # Each of these would overflow the stack, or take minutes, in a parser that backtracks or recurses freely.
    marks = ["> ", "- ", "[", "[a](", "*a ", "*", "_a_", "`", "<", "|", " ", "http://a(", "*a **b "]
    assert await tab.evaluate(
        f"{RENDER}({marks}.map(mark => mark.repeat(10_000) + 'x')).then(all => all.every(Boolean))"
    )

    url = await gateway_url(app)
    model.script(f'![a]({url}/leak) <img src="{url}/leak"> <link rel="prefetch" href="{url}/leak">')
    await say(tab, "Go")
    await tab.shows(".turn-footer", "tokens")
    assert await tab.texts(".reply img, .reply link") == []
    assert not [each for each in tab.requested if "leak" in each]
