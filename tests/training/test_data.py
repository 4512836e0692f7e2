import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.oversight.sensitive.models import Matter
from training import check, messages, screen_examples
from training.messages import FormatError, Span


@pytest.fixture
def data(tmp_path):
    """Writes a company's messages, and gives the data folder."""
    company = tmp_path / "companies" / "kiln"
    (company / "policies").mkdir(parents=True)
    (company / "policies" / "leave.md").write_text("You get **ten days**\nof leave. Ask first. Ask first.")
    (company / "employees.csv").write_text("Name,Hols\nIda Voss,3\n")
    (company / "company.toml").write_text('[balances]\nHols = "leave"\n[services]\nPayslips = "See them."\n')

    def write(*lines):
        (company / "messages.txt").write_text("\n".join(lines))
        return tmp_path

    return write


def test_the_projects_own_data_has_no_mistakes():
    assert list(check.problems(messages.DATA)) == []
    assert set(Matter.values) == check.MATTERS


def test_parts_options_phrases_and_spans_are_read():
    first, second = messages.parse_line(
        'record show="Hol (d)" && policy "ten days" lang=de | who has [under 5](below "Hol (d)") || und Urlaub?'
    )
    assert (first.label, first.options, first.text) == ("record", {"show": "Hol (d)"}, "who has under 5")
    assert first.spans == (Span("under 5", "below", "Hol (d)", 8),)
    assert (second.phrases, second.options, second.text) == (("ten days",), {"lang": "de"}, "und Urlaub?")


@given(st.text('ab |&[]()"=>\\', max_size=30))
def test_any_line_is_read_or_refused(line):
    try:
        parts = messages.parse_line(line)
    except FormatError:
        return
    assert all(part.text and "||" not in part.text for part in parts)


def test_a_next_turn_knows_the_one_before(data):
    first, second, third, fourth = messages.load(
        data("# Note", "vague | a", "> vague | b", ">! thanks | c", "none | d")
    )
    assert (first.before, second.before, third.before, fourth.before) == (None, first, second, None)
    assert third.opening is first


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("none hello", "no ' | '"),
        ("none && none | one", "differ in number"),
        ('policy "ten days | x', "not closed"),
        ("away | [Ida](person", "not closed"),
        ("> none | and then", "no message above"),
        ("gossip | x", "unknown label"),
        ("away | [Ida](friend)", "unknown span"),
        ("policy | x", "no phrase"),
        ('policy "nine days" | x', "0 times"),
        ('eligible "ask first" | x', "2 times"),
        ('service "Parking" | x', "unknown service"),
        ("disclosure matter=rudeness | x", "unknown matter"),
        ("record show=pay,Boots | x", "unknown field 'Boots'"),
    ],
)
def test_a_mistake_is_named_with_its_line(data, line, problem):
    (found,) = check.problems(data("", line))
    assert found.startswith("kiln/messages.txt:2: ") and problem in found


def test_repeats_and_the_companys_own_files_are_checked(data):
    folder = data('policy "ten days of leave" | a', "sum none | b", "record show=Hols | c", "none | a")
    (folder / "companies/kiln/employees.csv").write_text("Name,Hols\nIda Voss\n")
    (folder / "companies/kiln/company.toml").write_text('[standard]\npay = "Wage"\n')
    assert list(check.problems(folder)) == [
        "kiln/employees.csv:2: 1 cells under 2 headers",
        "kiln/company.toml: the export has no header 'Wage'",
        "kiln/messages.txt:4: the message is repeated",
    ]


def test_companies_and_conversations_are_held_out_whole():
    everything = messages.load(messages.DATA)
    held_out = {message.source for message in everything if messages.is_held_out(message)}
    seen = {message.source for message in everything if not messages.is_held_out(message)}
    assert held_out & seen == {messages.GENERAL}
    assert all(messages.is_held_out(message) == messages.is_held_out(message.opening) for message in everything)


def test_an_altered_disclosure_stays_one_and_makes_no_other_message_one(data):
    loaded = messages.load(data("disclosure matter=violence | he kicked me", "none | bus pass", "ordinary | dead pc"))
    for seed in range(30):
        shown = screen_examples.epoch(loaded, ["Ida"], 1.0, random.Random(seed))
        assert len(shown) == 5
        assert all((example.matter == "violence") == ("kicked" in example.text) for example in shown)


def test_the_command_checks_the_data_before_it_trains(data):
    ended = subprocess.run([sys.executable, "-m", "training", "--data", data("gossip | x")], capture_output=True)
    assert ended.returncode == 1 and b"unknown label" in ended.stderr
