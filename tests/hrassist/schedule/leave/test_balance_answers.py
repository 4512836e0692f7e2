import pytest

from agents.tools.base import ToolContext
from agents.tools.records.tool import query_records
from hrassist.employees.access import Viewer
from hrassist.employees.query import RecordQuery
from tests.agents.tools.calculator.asking import ask
from tests.agents.tools.calculator.test_sums import SALE, SELL_ALL, holding
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, march, request  # noqa: F401
from tests.policies.library import library_fixture  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


def reply(person, **query):
    return query_records(ToolContext(Viewer.of(person.user)), RecordQuery(fields=["annual_leave"], **query)).reply


def test_a_balance_shows_approved_and_pending_leave(cast):
    assert reply(cast.employee, people=["me"]).split("\n\n")[:-1] == ["Your annual leave balance is **12 days**."]
    approved(cast.employee, march(8, 12))
    request(cast.employee, march(15))

    assert reply(cast.employee, people=["me"]).split("\n\n")[:-1] == [
        "Your annual leave balance is **7 days**.",
        "12 days on record, less 5 days approved (8 to 12 March 2027), leaves 7 days."
        " Pending and not taken off: 1 day (15 March 2027), which would leave 6 days.",
    ]
    assert "**7 days**" in reply(cast.manager, people=["E2"])
    assert "March" not in reply(cast.colleague, people=["E2"])


def test_totals_filters_and_rankings_take_approved_leave_off_too(cast):
    team = {"people": ["me"], "relations": ["all_reports"]}
    low = [{"field": "annual_leave", "op": "at_most", "values": ["4.3"]}]
    cast.employee.balances.filter(leave_type__key="annual_leave").update(amount="9.3")
    assert "Tariq" not in reply(cast.manager, where=low, **team)

    approved(cast.employee, march(8, 12))
    request(cast.employee, march(15))

    assert "**4.3 days**" in reply(cast.manager, measure="sum", **team)
    assert "Tariq" in reply(cast.manager, where=low, **team)
    assert "4.3 days" in reply(cast.hr, order_by="annual_leave", descending=False, limit=1)


def test_approved_leave_cannot_be_sold_as_well(library, cast):
    library.publish(SALE.format(""))
    approved(holding(cast.employee, "20", 2200), march(8, 12))
    request(cast.employee, march(15))

    text = ask(cast.employee, SELL_ALL).reply

    assert "**1,500 GBP**" in text and "less 5 days approved (8 to 12 March 2027), leaves 15 days" in text
    assert "Pending and not taken off: 1 day" in text
    refused = ask(cast.employee, "How much for selling [18 days](quantity)?").reply
    assert "only 15 days" in refused and "8 to 12 March 2027" in refused
