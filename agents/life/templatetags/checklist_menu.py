from django import template

from agents.life import checklists
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer

register = template.Library()


@register.simple_tag
def has_checklists(user: User) -> bool:
    return checklists.steps_for(Viewer.of(user)).exists()
