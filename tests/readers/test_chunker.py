import pytest

from kernovad import token_count
from kernovad.readers import formats
from kernovad.readers.values import ChunkLimits, File, Job
from tests.support import samples
from tests.support.samples import GUIDE


def chunks(name, content, chars=1000, tokens=None):
    file = File(content.encode() if isinstance(content, str) else content, name)
    return formats.run(Job(file, ChunkLimits(chars, tokens, 10_000)), lambda done, total: None).chunks


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n"), GUIDE.replace("\n", "\r")])
def test_markdown_is_split_at_its_headings_however_it_was_saved(saved):
    places = [(each.heading, each.start_line, each.end_line) for each in chunks("a.md", saved)]
    assert places == [("Guide > Install", 1, 11), ("Guide > Refunds", 13, 18)]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "text", ["A short sentence. " * 200, "x" * 999, "line\n" * 500, "長い文章です。" * 99, "1.5, " * 300]
)
def test_a_long_block_is_split_within_both_limits_with_nothing_lost(name, text):
    found = chunks(name, text, 100, 40)
    assert all(len(each.text) <= 100 and token_count.count(each.text) <= 40 for each in found)
    assert "".join("".join(each.text for each in found).split()) == "".join(text.split())
    assert found[-1].end_line == len(text.splitlines())


def test_a_table_is_cut_between_rows_and_each_chunk_has_its_header():
    rows = [f"| C-{n} | Acme Inc. West | St. Louis |" for n in range(80)]
    header = "| id | name | city |\n| --- | --- | --- |\n"
    found = chunks(
        "a.md", "# Customers\nAs of May:\n" + header + "\n".join(rows) + "\n\nThe end.", tokens=240
    )
    assert len(found) > 3 and all(header in each.text and each.heading == "Customers" for each in found)
    assert [line for each in found for line in each.text.split("\n") if "C-" in line] == rows
    assert found[-1].text.endswith("The end.")


def test_a_huge_row_becomes_labelled_text():
    found = chunks("a.csv", f"id,story\n1,short\n2,{'word ' * 400}\n3,short", 200)
    assert "| 1 | short |" in found[0].text
    assert "id: 2\nstory: word" in "".join(each.text for each in found)
    assert "".join(each.text for each in found).count("word") == 400
    assert max(len(each.text) for each in found) <= 200 and found[-1].text.endswith("| 3 | short |")


def test_a_heading_carries_over_to_the_next_page():
    data = samples.pdf([(50, 730, "Travel", 18), (50, 700, "Go by train.")], "Keep receipts.")
    assert [(each.heading, each.page) for each in chunks("a.pdf", data)] == [("Travel", 1), ("Travel", 2)]
