from collections.abc import Sequence

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.forms import model_to_dict

from hrassist.access.company import profile
from hrassist.access.company.models import Profile
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.switches import Switch


@transaction.atomic
def set_switch(feature: str, *, is_on: bool, message: str = "", link: str = "", actor: User) -> Switch:
    if not actor.is_hr:
        raise PermissionDenied
    switch, _created = Switch.objects.select_for_update().get_or_create(feature=feature)
    old = {"is_on": switch.is_on, "message": switch.message, "link": switch.link}
    switch.is_on, switch.message, switch.link = is_on, message.strip(), link.strip()
    try:
        switch.full_clean()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None
    new = {name: getattr(switch, name) for name in old}
    if new != old:
        switch.save()
        event = "reworded" if is_on == old["is_on"] else "on" if is_on else "off"
        audit.record(f"switch.{event}", actor=actor, subject=switch, old=old, new=new)
    return switch


@transaction.atomic
def save_profile(changed: Profile, pilot_people: Sequence[Employee], *, actor: User) -> None:
    if not actor.is_hr:
        raise PermissionDenied
    old = model_to_dict(profile.current(), exclude=["pilot_people"])
    changed.save()
    changed.pilot_people.set(pilot_people)
    new = {name: value for name, value in model_to_dict(changed, fields=old).items() if value != old[name]}
    event = {True: "paused", False: "resumed", None: "changed"}[new.get("is_paused")]
    old = {name: old[name] for name in new}
    audit.record(f"company.{event}", actor=actor, old=old, new=new, people_in_pilot=len(pilot_people))
