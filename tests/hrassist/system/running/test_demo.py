from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from hrassist.access.logins import demo
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.intake.demo import expenses, loading
from policies.models import Document

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def one_short_policy(tmp_path, monkeypatch):
    """The whole handbook is loaded by the tests that start a server; here it would only cost time."""
    data = tmp_path / "data"
    (data / "policies").mkdir(parents=True)
    (data / "policies" / "desks.md").write_text("# Desks\n\nDesks are booked a day ahead.\n")
    (data / "restricted").mkdir()
    for path in (loading.DATA / "restricted").iterdir():
        (data / "restricted" / path.name).write_text(f"Notes on {path.stem}.\n")
    for name in ("employees.csv", "merchants.csv", "services.toml", "guides.toml"):
        (data / name).write_bytes((loading.DATA / name).read_bytes())
    monkeypatch.setattr(loading, "DATA", data)


def counts():
    return [model.objects.count() for model in (Employee, Expense, Document)]


def test_the_demo_loads_once_with_someone_in_hr():
    loading.load()
    first = counts()
    loading.load()

    assert counts() == first
    assert all(first)
    assert Employee.objects.get(employee_id="L1003").user.roles == {"hr", "confidential_hr", "administrator"}
    assert [person.employee_id for person in demo.people()] == ["L1014", "L1006", "L1003", "L1013", "L1016"]
    assert not demo.is_serving()
    audiences = [str(document.audience) for document in Document.objects.order_by("source")]
    assert audiences == ["Everyone", "Berlin", "Managers only", "HR only"]


def test_an_interrupted_load_leaves_nothing_and_can_be_repeated(monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loading.accounts, "grant_role", interrupt)
        loading.load()
    assert counts() == [0, 0, 0]

    loading.load()
    assert all(counts())


def test_real_employees_are_not_joined_by_the_demo(cast):
    with pytest.raises(Refusal, match="not the demo's"):
        loading.load()
    assert counts() == [4, 0, 0]


def test_an_administrator_of_a_real_start_counts_as_real_data():
    User.objects.create(username="first")
    with pytest.raises(Refusal):
        loading.load()


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("import_employees", "new.csv", "id,name\nR1,Ottilie Brandvold\n"),
        ("import_employees", "same-id.csv", "id,name\nL1014,Ottilie Brandvold\n"),
        ("import_expenses", "spent.csv", "id,date,merchant,amount,currency\nL1014,2024-05-06,Kiosk,4.20,EUR\n"),
        ("import_policies", "bikes.md", "# Bikes\n\nBikes are kept in the yard.\n"),
    ],
    ids=["employee", "overwritten employee", "expense", "policy"],
)
def test_a_demo_that_was_given_real_data_is_refused(tmp_path, command, name, content):
    loading.load()
    (tmp_path / name).write_text(content)
    call_command(command, str(tmp_path / name), "--accept")
    with pytest.raises(Refusal, match="not the demo's"):
        loading.refuse_real_data()


def test_the_demo_starts_again_after_an_upload_but_not_after_one_to_a_real_start(client, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    loading.load()
    client.force_login(Employee.objects.get(employee_id=demo.HR_EMPLOYEE_ID).user)

    def upload(name, text):
        client.post("/admin/policies/document/upload/", {"documents": [SimpleUploadedFile(name, text)]})
        assert Document.objects.filter(source=name).exists()

    settings.SERVING_DEMO = True
    upload("bikes.md", b"Bikes are kept in the yard.")
    loading.load()
    settings.SERVING_DEMO = False
    upload("pay.md", b"Directors get a car.")
    with pytest.raises(Refusal, match="not the demo's"):
        loading.load()


def test_expenses_are_seeded_and_lie_between_hiring_and_today(tmp_path):
    Employee.objects.create(employee_id="old", name="Old", pay_currency="EUR", hire_date=date(2020, 1, 1))
    Employee.objects.create(employee_id="new", name="New", pay_currency="EUR", hire_date=date(2030, 1, 1))
    for name in ("a.csv", "b.csv"):
        expenses.write(tmp_path / name, loading.DATA / "merchants.csv", date(2030, 6, 15))
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()

    rows = [line.split(",") for line in (tmp_path / "a.csv").read_text().splitlines()[1:]]
    assert "2029-04-15" <= min(row[1] for row in rows) < "2029-05-15"
    assert max(row[1] for row in rows) <= "2030-06-15"
    assert min(row[1] for row in rows if row[0] == "new") >= "2030-01-01"
