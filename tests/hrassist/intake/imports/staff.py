"""A small company's export, to be changed cell by cell."""

from hrassist.employees.models import Employee, LeaveBalance

EMPLOYEES = "/admin/employees/employee/"
HEADERS = {
    "id": "Employee ID",
    "name": "Name",
    "email": "Email",
    "hired": "Hire date",
    "office": "Office",
    "manager": "Manager ID",
    "pay": "Annual salary (EUR)",
    "pto": "PTO balance (days)",
    "status": "Status",
}
NAMES = ["Ines Valdera", "Marek Sobol", "Yuki Tamura", "Noor Haddad", "Liv Aune", "Femi Oduya", "Rhea Kallis"]


def export(without=(), everyone=None, **changes):
    """Rows K1 to K7. `changes` are cells by id, and `everyone` are cells for every row."""
    lines = [",".join(HEADERS.values())]
    for number, name in enumerate(NAMES, 1):
        row = {
            "id": (key := f"K{number}"),
            "name": name,
            "email": f"{name.replace(' ', '.').lower()}@example.com",
            "hired": f"201{number}-03-14",
            "office": "Graz" if number in (2, 3) else "Linz",
            "manager": "" if number == 1 else "K2" if number == 3 else "K1",
            "pay": f"{40 + number}000",
            "pto": str(10 + number),
            "status": "Active",
        }
        if key not in without:
            lines.append(",".join((row | (everyone or {}) | changes.get(key, {})).values()))
    return "\n".join(lines) + "\n"


def person(employee_id):
    return Employee.objects.get(employee_id=employee_id)


def everything():
    """All that the records hold, except when they were imported."""
    fields = [field.attname for field in Employee._meta.concrete_fields if field.name not in FRESHNESS]
    balances = LeaveBalance.objects.values_list("employee", "leave_type__key", "leave_type__unit", "amount")
    return list(Employee.objects.order_by("pk").values(*fields)), sorted(balances)


FRESHNESS = ("imported_at", "older_fields")
NEWCOMER = {"name": "Zora Quist", "email": "zora.quist@example.com", "hired": "2024-09-02", "pay": "91000"}
