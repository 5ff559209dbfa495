import pytest

from kernovad.channels.formatting import PLAIN, SLACK_MRKDWN, TELEGRAM_HTML, fenced, render, split_blocks


@pytest.mark.parametrize(
    "text",
    [
        "See __init__.py and a_b_c",
        "2*3*4 = 24",
        "<b>1 < 2</b>",
        "One\nTwo\n\n3. Three\n4. Four",
        "[1]: https://a.example",
    ],
)
def test_plain_text_stays_as_it_is(text):
    assert render(text, PLAIN) == text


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
