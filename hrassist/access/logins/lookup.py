from hrassist.access.logins import services
from hrassist.accounts.models import User
from hrassist.employees.lookup import find_employee
from hrassist.errors import Refusal


def find_account(name: str) -> User:
    """The account that a command names by employee id or username."""
    try:
        return services.account_for(find_employee(name))
    except Refusal:
        if name.isprintable() and (user := User.objects.filter(username__iexact=name).first()):
            return user
        raise Refusal(f"Nobody has the employee id or username {name[:80]!r}.") from None
