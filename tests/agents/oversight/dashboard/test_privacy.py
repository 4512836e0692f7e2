from django.utils import timezone

from agents.oversight.cases import confidential
from agents.oversight.dashboard import counting
from agents.oversight.dashboard.models import Fact
from hrassist.accounts.models import Role
from hrassist.system.audit import services as audit


def topics(page):
    return [(bar["label"], bar["text"]) for bar in page.panels["Topics"]["bars"]]


def test_a_topic_is_named_only_once_five_people_have_asked(asked, home):
    for person in (0, 0, 0, 0, 1, 2, 3):
        asked(person, document="Fertility treatment")
    for person in range(5):
        asked(person)
    for days in (7, 365):
        assert topics(home(days)) == [("Employee records", "5"), ("Everything else", "7")]
    asked(4, document="Fertility treatment")
    assert topics(home()) == [("Fertility treatment", "8"), ("Employee records", "5")]


def test_a_document_s_title_stays_text(asked, home):
    for person in range(5):
        asked(person, document="<script>alert(1)</script>")
    assert "&lt;script&gt;alert(1)" in home().text


def test_confidential_conversations_count_for_nobody_even_when_moved_later(asked, home, people, appoint):
    runs = [asked(person, document="Conduct") for person in range(5)]
    asked(5, document="Conduct", is_confidential=True)
    assert (home().counts[0], topics(home())) == (5, [("Conduct", "5")])
    confidential.mark(runs[0].conversation, actor=people[0])
    assert (home().counts[0], topics(home())) == (4, [])
    assert not home(user=appoint(Role.CONFIDENTIAL_HR)).counts
    counting.catch_up()
    assert Fact.objects.count() == 4


def test_a_case_kept_from_the_viewer_is_not_in_their_figures(asked, home, appoint):
    asked()
    run = asked(text="Ysolde Quarrie lost my form")
    viewer = appoint(Role.HR, "Ysolde Quarrie")
    run.conversation.cases.create(due_on=timezone.localdate()).kept_from.add(viewer)
    assert home().counts[0] == 2
    assert home(user=viewer).counts[0] == 1


def test_limited_hr_sees_its_own_part_unless_that_is_too_small(asked, home, appoint):
    for person in range(8):
        asked(person, text=f"Question from {'Oslo' if person < 6 else 'Lima'}")
    oslo = home(user=appoint(Role.HR, locations=["Oslo"]))
    assert (oslo.counts[0], topics(oslo)) == (6, [("Employee records", "6")])
    assert "from Lima" not in oslo.text
    lima = home(user=appoint(Role.HR, locations=["Lima"]))
    assert "Too few people" in lima.text
    assert (lima.counts, lima.panels) == ([], {})


def test_an_auditor_sees_the_figures_and_an_administrator_nothing(asked, home, appoint):
    asked(text="Where is the canteen?")
    assert home(user=appoint(Role.AUDITOR)).counts[0] == 1
    page = home(user=appoint(Role.ADMINISTRATOR))
    assert not page.counts
    assert "canteen" not in page.text


def test_the_home_names_no_asker_and_shows_no_pay(asked, home, people):
    run = asked(text=f"I am {people[0].name}. Is my salary of 51,250 right?")
    audit.record("access.refused", actor=people[0], run_id=run.pk, data="pay")
    text = home().text
    assert "Is my salary of" in text
    assert "Numbera" not in text
    assert "51,250" not in text
