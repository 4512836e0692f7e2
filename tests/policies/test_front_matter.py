import pytest

from policies.passages.chunking import split
from policies.readers import read

BODY = "\n\n## Locks\n\nLock it.\n\n## Lights\n\nLight it.\n\n## Bells\n\nRing it.\n"


def texts(source, name="guide.md"):
    return [passage.text for passage in split(read(source.encode(), name))]


@pytest.mark.parametrize(
    "contents",
    [
        "## Contents\n\n1. Locks\n2. Lights\n3. Bells",
        "- [Locks](#a)\n- [Lights](#b)\n- [Bells](#c)",
        "* TOC\n{:toc}",
        "Locks .... 1\n\nLights .... 2\n\nBells .... 3",
    ],
)
def test_contents_lists_are_dropped(contents):
    assert texts(contents + BODY) == ["Lock it.", "Light it.", "Ring it."]


def test_a_contents_page_in_plain_text_is_dropped():
    source = "CONTENTS\n\n1. Locks ..... 1\n2. Lights ..... 2\n\n1. Locks\n\nLock it.\n\n2. Lights\n\nLight it.\n"
    assert texts(source, "guide.txt") == ["Lock it.", "Light it."]


@pytest.mark.parametrize("kept", ["Bring:\n\n- Locks\n- Lights\n- Bells", "Tea ... 2\n\nBun ... 3\n\nPie ... 4"])
def test_lists_that_only_resemble_contents_are_kept(kept):
    assert texts(kept + BODY)[0] == kept.replace("\n\n", "\n")


@pytest.mark.parametrize("name", ["index.md", "index.txt", "index.html"])
def test_front_matter_names_the_document(name):
    reading = read(b'---\nlayout: page\ntitle: "Bikes: a guide"\n---\nLock it.', name)
    assert (reading.title, [block.text for block in reading.blocks]) == ("Bikes: a guide", ["Lock it."])


def test_template_tags_are_dropped():
    source = "{% include a.html %}{{< note >}}See [the map]({{ site.baseurl }}/a b){:.wide} by {{ site.day }}."
    assert texts(source.replace("a b", "a") + "{% comment %}Draft{% endcomment %}") == ["See the map by [site.day]."]
