import io

import pdfplumber
import pytest

from hrassist.employees.models import Employee
from hrassist.letters import drafting, services, templating
from hrassist.letters.drafting import Particulars
from hrassist.letters.models import Letterhead, Template


@pytest.fixture(autouse=True)
def letterhead(db):
    return Letterhead.objects.create(pk=1, company="Fernhill Studio Ltd", address="4 Mill Lane\nLeeds LS1 4AB")


def change(person, **fields):
    Employee.objects.filter(pk=person.pk).update(**fields)
    person.refresh_from_db()


def reword(body, kind="employment", **fields):
    services.save_template(Template(kind=kind, title="Letter", body=body, **fields), actor=None)


def drafted(person, kind="employment", **given):
    return drafting.draft(person, templating.template_for(kind), Particulars(**given))


def requested(person, kind="employment", **given):
    return services.request(person.user, kind, Particulars(**given), seen=drafted(person, kind, **given).digest)


def approved(letter, hr):
    letter.refresh_from_db()
    services.decide(letter, actor=hr.user, approve=True, seen=services.as_of_today(letter).digest)
    letter.refresh_from_db()
    return letter


def words_of(pdf):
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        return " ".join(" ".join(page.extract_text() for page in document.pages).split())
