from django import template

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.schedule.leave.models import LeaveRequest

register = template.Library()


@register.simple_tag
def leave_news(user: User) -> int:
    """Requests that wait for this person, and decisions on their own that they have not seen."""
    unseen = LeaveRequest.objects.filter(employee__user=user, is_news=True)
    return (LeaveRequest.objects.waiting_for(Viewer.of(user)) | unseen).count()
