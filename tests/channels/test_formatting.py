import re

import pytest

from kernovad.channels.formatting import PLAIN, SLACK_MRKDWN, TELEGRAM_HTML, fenced, render, split_blocks


@pytest.mark.parametrize(
    "text",
    [
        "See __init__.py and a_b_c",
        "2*3*4 = 24",
        "a*b + c*d, x**2 + (y + 1)**2",
        "rm **/*.py src/*/a/* lib/**/b lib/**/c *.js",
        r"C:\Users\me\.ssh\_old on \\server\share\_x, grep 'a\.b'",
        "https://a.example/_a_/?x=_b_&amp;y",
        "* * * * *",
        "<b>1 < 2</b>",
        "One\nTwo\n\n3. Three\n4. Four",
        "[1]: https://a.example",
    ],
)
def test_plain_text_stays_as_it_is(text):
    assert render(text, PLAIN) == text


@pytest.mark.parametrize(
    ("text", "rendered"),
    [
        ("**注意:**这是**重点**。**好**", "<b>注意:</b>这是<b>重点</b>。<b>好</b>"),
        ("これは**「重要」**です", "これは<b>「重要」</b>です"),
        ("**A**pple **P**ie, **a*b + c*d**", "<b>A</b>pple <b>P</b>ie, <b>a*b + c*d</b>"),
        ("**50%**입니다", "<b>50%</b>입니다"),
        ("**src/**, **.env**, **yes**/**no**", "<b>src/</b>, <b>.env</b>, <b>yes</b>/<b>no</b>"),
        ("**https://a.example** _https://b.example_", "<b>https://a.example</b> <i>https://b.example</i>"),
        (r"***a*** 1\. snake\_case \*b\*", "<i><b>a</b></i> 1. snake_case *b*"),
    ],
)
def test_emphasis_next_to_punctuation_and_paths(text, rendered):
    assert render(text, TELEGRAM_HTML) == rendered


def test_a_long_code_block_in_a_list_is_code_in_every_part():
    parts = split_blocks(
        "1. Do:\n   - this\n     ```py\n" + "     if a:\n       b()\n" * 12 + "     ```", 120
    )
    rendered = "".join(render(part, TELEGRAM_HTML) for part in parts)
    assert rendered.count("<pre>") == 2 and "`" not in rendered
    assert (rendered.count("if a:"), rendered.count("  b()"), rendered.count("   b()")) == (12, 12, 0)


def test_a_link_can_neither_pose_as_another_nor_mention_anyone():
    assert (
        render("[bank.example](https://other.example)", SLACK_MRKDWN)
        == "bank.example (https://other.example)"
    )
    assert render("[you](tg://user?id=1)", TELEGRAM_HTML) == "you (tg://user?id=1)"


def test_lists_quotes_and_tables():
    text = "- a\n  - **b**\n\n> q\n> > r\n\n| x | y |\n|---|---|\n| 1 | 2 |"
    assert render(text, TELEGRAM_HTML) == (
        "• a\n  • <b>b</b>\n\n<blockquote>q\n\nr</blockquote>\n\n<pre>| x | y |\n|---|---|\n| 1 | 2 |</pre>"
    )


def test_a_code_block_longer_than_a_part_is_closed_and_opened_again():
    code = "".join(f"line {n} ``` 🙂\n" for n in range(200))
    parts = split_blocks(f"Look:\n{fenced(code.rstrip())}\nDone.", 500)
    assert all(len(part.encode("utf-16-le")) <= 1000 for part in parts)
    rendered = [render(part, TELEGRAM_HTML) for part in parts]
    assert (
        "".join(
            each.partition("<pre>")[2].partition("</pre>")[0] + "\n" for each in rendered if "<pre>" in each
        )
        == code
    )


@pytest.mark.parametrize(
    ("intro", "row"),
    [
        ("", "{} | {}\n"),
        ("1. Totals\n\n", "   | {} | {} |\n"),
        ("- Totals\n  - By order\n\n", "    | {} | {} |\n"),
        ("", "> | {} | {} |\n"),
        ("", "| {} | {} |\r\n"),
    ],
)
def test_every_way_to_write_a_table_keeps_its_heading_in_each_part(intro, row):
    rows = "".join(row.format(f"order-{n}", n) for n in range(100))
    parts = split_blocks(intro + row.format("Order", "Total") + row.format("---", "--:") + rows, 500)
    tables = [render(part, TELEGRAM_HTML).partition("<pre>")[2] for part in parts if "|" in part]
    assert len(tables) > 1 and all("Order | Total" in table for table in tables)
    assert re.findall(r"order-(\d+)", "".join(tables)) == [str(n) for n in range(100)]
