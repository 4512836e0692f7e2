"""Audit entries in words. An event that is not listed here still reads plainly, from its name."""

import json
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import Role
from hrassist.system.audit.admin.masking import shown_details
from hrassist.system.audit.models import AuditEntry

# Each event's name in the filter, and its sentence, filled in from the entry's details.
EVENTS = {
    "account.created": (_("Account created"), _("An account was created for %(subject)s.")),
    "account.signed_in": (_("Signed in"), _("%(actor)s signed in.")),
    "sign_in.refused": (_("Sign-in refused"), _("A sign-in from %(address)s was refused.")),
    "first_administrator_link.issued": (
        _("Set-up link issued"),
        _("A link for creating the first administrator was issued."),
    ),
    "first_administrator.created": (_("First administrator created"), _("%(subject)s became the first administrator.")),
    "password_link.issued": (_("Set-password link issued"), _("%(actor)s issued a set-password link for %(subject)s.")),
    "account.locked": (_("Account locked"), _("%(subject)s was locked out after repeated failures.")),
    "name.locked": (_("Unknown name locked"), _("A name without an account was locked out after repeated failures.")),
    "address.locked": (_("Address locked"), _("%(address)s was locked out after repeated failures.")),
    "account.unlocked": (_("Lock-out lifted"), _("%(actor)s lifted the lock-out of %(subject)s.")),
    "address.unlocked": (_("Address unlocked"), _("%(actor)s lifted the lock-out of %(address)s.")),
    "password.reset_requested": (_("Password reset asked for"), _("A password reset was asked for %(subject)s.")),
    "sso.linked": (_("Single sign-on linked"), _("%(subject)s was linked to single sign-on as %(matched)s.")),
    "sso.confirmed": (_("Single sign-on confirmed"), _("%(actor)s confirmed that %(matched)s is %(subject)s.")),
    "sso.unlinked": (_("Single sign-on unlinked"), _("%(actor)s removed the single sign-on link of %(subject)s.")),
    "sso.refused": (_("Single sign-on refused"), _("A single sign-on from %(address)s was refused: “%(cause)s”")),
    "chat.linked": (_("Chat account linked"), _("%(subject)s was linked to %(matched)s in %(platform)s.")),
    "chat.pay_allowed": (_("Pay allowed in chat"), _("%(actor)s allowed pay to be shown in Slack and Teams.")),
    "chat.pay_withheld": (_("Pay withheld from chat"), _("%(actor)s stopped pay being shown in Slack and Teams.")),
    "invitations.sent": (_("Invitations sent"), _("%(actor)s sent invitations by email (people: %(people)s).")),
    "invitations.printed": (_("Codes printed"), _("%(actor)s printed one-time codes (people: %(people)s).")),
    "invitation.accepted": (_("Invitation accepted"), _("%(subject)s accepted their invitation.")),
    "password.set": (_("Password set"), _("%(subject)s set a new password.")),
    "password.changed": (_("Password changed"), _("%(subject)s changed their password.")),
    "password.cleared": (_("Password cleared"), _("%(subject)s needs a new password for a new role.")),
    "role.granted": (_("Role given"), _("%(actor)s gave the %(role)s role to %(subject)s.")),
    "role.limited": (_("Role limited"), _("%(actor)s set the %(role)s role of %(subject)s to cover %(limit)s.")),
    "role.revoked": (_("Role taken away"), _("%(actor)s took the %(role)s role from %(subject)s.")),
    "token.created": (_("API token created"), _("%(actor)s created an API token for %(subject)s.")),
    "token.revoked": (_("API token revoked"), _("%(actor)s revoked an API token of %(subject)s.")),
    "policies.version_added": (_("Document uploaded"), _("%(actor)s uploaded %(filename)s.")),
    "policies.version_published": (_("Document ready"), _("A version of “%(subject)s” was published.")),
    "policies.version_drafted": (_("Draft ready"), _("A draft of “%(subject)s” is ready to try.")),
    "policies.version_reread": (_("Document read again"), _("“%(subject)s” was read again by an improved reader.")),
    "policies.version_discarded": (_("Version discarded"), _("%(actor)s discarded %(filename)s.")),
    "policies.audience_changed": (
        _("Audience changed"),
        _("%(actor)s changed the audience of “%(subject)s” from “%(old)s” to “%(new)s”."),
    ),
    "policies.version_failed": (_("Document failed"), _("“%(subject)s” could not be indexed: %(cause)s")),
    "policies.version_overtaken": (
        _("Document version skipped"),
        _("A version of “%(subject)s” was skipped, because a newer one was ready first."),
    ),
    "policies.document_moved": (_("Document moved"), _("“%(subject)s” now comes from %(new)s.")),
    "policies.document_retired": (_("Document retired"), _("“%(subject)s” was retired, because its file is gone.")),
    "rules.unapproved": (
        _("Rule needs approval again"),
        _("“%(subject)s” is a draft again, because the same clause was corrected in an earlier version."),
    ),
    "policies.document_deleted": (_("Document deleted"), _("%(actor)s deleted the document “%(subject)s”.")),
    "correction.answer_opened": (_("Answer opened to correct"), _("%(actor)s opened an answer to correct it.")),
    "correction.sent": (_("Correction sent"), _("%(actor)s sent a correction of an answer.")),
    "approved_answer.added": (_("Answer approved"), _("%(actor)s approved an answer to “%(subject)s”.")),
    "approved_answer.changed": (_("Approved answer changed"), _("%(actor)s changed the answer to “%(subject)s”.")),
    "approved_answer.confirmed": (
        _("Approved answer confirmed"),
        _("%(actor)s confirmed the answer to “%(subject)s” after its source changed."),
    ),
    "approved_answer.retired": (_("Approved answer retired"), _("%(actor)s retired the answer to “%(subject)s”.")),
    "sensitive.wording_saved": (_("Wording saved"), _("%(actor)s saved the wording for “%(subject)s”.")),
    "sensitive.wording_deleted": (_("Wording deleted"), _("%(actor)s deleted the wording for “%(subject)s”.")),
    "company.changed": (_("Company settings changed"), _("%(actor)s changed the company settings.")),
    "company.paused": (_("Assistant paused"), _("%(actor)s paused the assistant.")),
    "company.resumed": (_("Assistant resumed"), _("%(actor)s resumed the assistant.")),
    "card.opened": (_("Card opened"), _("%(actor)s opened a %(kind)s card.")),
    "card.edited": (_("Card edited"), _("%(actor)s edited a %(kind)s card.")),
    "report.downloaded": (_("Report downloaded"), _("%(actor)s downloaded a report as CSV.")),
    "proposal.confirmed": (_("Proposal confirmed"), _("%(actor)s confirmed a %(kind)s proposal.")),
    "proposal.declined": (_("Proposal declined"), _("%(actor)s said no to a %(kind)s proposal.")),
    "proposal.unavailable": (
        _("Proposal no longer possible"),
        _("%(actor)s confirmed a %(kind)s proposal that was no longer possible."),
    ),
    "meeting.booked": (_("Meeting booked"), _("%(actor)s booked a meeting of %(people)s people.")),
    "meeting.moved": (_("Meeting moved"), _("%(actor)s moved a meeting.")),
    "meeting.cancelled": (_("Meeting cancelled"), _("%(actor)s cancelled a meeting.")),
    "skills.drafted": (_("Skill drafted"), _("%(actor)s saved an answer’s steps as a draft skill.")),
    "skills.discarded": (_("Draft skill discarded"), _("%(actor)s discarded a draft skill.")),
    "skills.approved": (_("Skill approved"), _("%(actor)s approved the skill “%(subject)s”.")),
    "skills.retired": (_("Skill retired"), _("%(actor)s retired the skill “%(subject)s”.")),
    "regression.replayed": (_("Answers replayed"), _("%(actor)s started a replay of %(answers)s reviewed answers.")),
    "regression.opened": (_("Replay opened"), _("%(actor)s read %(answers)s answers of a replay.")),
    "regression.accepted": (_("New answer accepted"), _("%(actor)s accepted a replayed answer as the expected one.")),
    "regression.dropped": (_("Dropped from replays"), _("%(actor)s dropped an answer from the regression set.")),
    "regression.restored": (_("Put back in replays"), _("%(actor)s put an answer back in the regression set.")),
    "errands.service_added": (_("Service added"), _("%(actor)s added the service “%(subject)s”.")),
    "errands.service_changed": (_("Service changed"), _("%(actor)s changed the service “%(subject)s”.")),
    "errands.service_deleted": (_("Service deleted"), _("%(actor)s deleted the service “%(subject)s”.")),
    "errands.form_sent": (_("Form sent"), _("%(actor)s sent the form “%(subject)s”.")),
    "errands.form_opened": (_("Form opened"), _("%(actor)s opened the form “%(subject)s” of %(sender)s.")),
    "errands.form_done": (_("Form done"), _("%(actor)s marked the form “%(subject)s” of %(sender)s as done.")),
    "errands.form_reopened": (_("Form reopened"), _("%(actor)s reopened the form “%(subject)s” of %(sender)s.")),
    "letter.requested": (_("Letter requested"), _("%(actor)s asked for a letter.")),
    "letter.issued": (_("Letter issued at once"), _("%(actor)s got a letter that needs no approval.")),
    "letter.opened": (_("Letter opened"), _("%(actor)s opened a letter of %(employee)s.")),
    "letter.approved": (_("Letter approved"), _("%(actor)s approved a letter for %(employee)s.")),
    "letter.declined": (_("Letter declined"), _("%(actor)s declined a letter for %(employee)s.")),
    "letter.withdrawn": (_("Letter withdrawn"), _("%(actor)s withdrew a letter of %(employee)s.")),
    "letter.downloaded": (_("Letter downloaded"), _("%(actor)s downloaded a letter of %(employee)s.")),
    "letter.verified": (_("Letter checked"), _("Someone checked a letter of %(employee)s by its code.")),
    "letter.template_saved": (_("Letter template saved"), _("%(actor)s saved the template “%(subject)s”.")),
    "letter.letterhead_saved": (_("Letterhead saved"), _("%(actor)s saved the letterhead.")),
    "life.guide_saved": (_("Guide saved"), _("%(actor)s saved the guide “%(subject)s”.")),
    "life.guide_reset": (_("Guide reset"), _("%(actor)s discarded the changes to the guide “%(subject)s”.")),
    "life.guide_deleted": (_("Guide deleted"), _("%(actor)s deleted the guide “%(subject)s”.")),
    "life.checklist_started": (_("Checklist started"), _("%(actor)s started a checklist.")),
    "life.checklist_shared": (_("Checklist shared"), _("%(actor)s shared a checklist.")),
    "life.checklist_unshared": (_("Checklist no longer shared"), _("%(actor)s stopped sharing a checklist.")),
    "life.checklist_opened": (_("Checklist opened"), _("%(actor)s opened a checklist that was shared with them.")),
    "life.checklist_deleted": (_("Checklist deleted"), _("%(actor)s deleted a checklist.")),
    "life.step_done": (_("Checklist step done"), _("%(actor)s marked a step of a checklist as done.")),
    "life.step_reopened": (_("Checklist step reopened"), _("%(actor)s reopened a step of a checklist.")),
    "inbox.read": (_("Inbox read"), _("The assistant listed what waits for %(actor)s.")),
    "inbox.emailed": (_("Daily emails sent"), _("People were told what waits for them (emails: %(emails)s).")),
    "worktime.location_set": (_("Location set up"), _("%(actor)s set up %(subject)s: %(new)s.")),
    "worktime.holiday_set": (_("Holiday set"), _("%(actor)s made %(day)s the holiday “%(name)s” in %(subject)s.")),
    "worktime.holiday_removed": (_("Holiday removed"), _("%(actor)s removed “%(name)s” on %(day)s in %(subject)s.")),
    "worktime.holiday_change_undone": (
        _("Holiday change undone"),
        _("%(actor)s undid the change to %(day)s in %(subject)s."),
    ),
    "worktime.pattern_set": (_("Pattern set"), _("%(actor)s set the working week of %(subject)s: %(new)s.")),
    "worktime.pattern_deleted": (_("Pattern deleted"), _("%(actor)s deleted the part-time pattern of %(subject)s.")),
    "worktime.preference_stated": (_("Preference saved"), _("%(actor)s saved a preference (%(kinds)s).")),
    "worktime.preference_forgotten": (_("Preference deleted"), _("%(actor)s deleted a preference (%(kinds)s).")),
    "employees.imported": (
        _("Employees imported"),
        _("%(actor)s imported employees from %(file)s: %(created)s new, %(updated)s updated, %(unchanged)s unchanged."),
    ),
    "employees.states_changed": (
        _("Employment changed"),
        _("People changed state: %(left)s left, %(on_leave)s went on leave, %(active)s came back."),
    ),
    "employees.status_mapped": (_("Status mapped"), _("%(actor)s said that the status “%(subject)s” means %(new)s.")),
    "employees.import_undone": (
        _("Employee import undone"),
        _("%(actor)s undid the import of %(file)s: %(restored)s restored, %(removed)s removed, %(kept)s kept as left."),
    ),
    "employees.id_changed": (_("Employee id changed"), _("The record of %(subject)s got the id %(employee_id)s.")),
    "employees.name_carried_over": (
        _("Audiences carried over"),
        _("What was meant for the %(field)s “%(old)s” is now meant for “%(new)s”."),
    ),
    "employees.login_unlinked": (
        _("Account unlinked"),
        _("%(actor)s unlinked the account of %(subject)s from employee %(employee_id)s."),
    ),
    "account.address_changed": (_("Address changed"), _("The work email of %(subject)s became “%(new)s”.")),
    "account.last_administrator_left": (_("Last administrator left"), _("%(subject)s was the last administrator.")),
    "account.left": (_("Access ended"), _("%(subject)s has left, so their access ended.")),
    "account.returned": (_("Leaver returned"), _("%(subject)s is no longer a leaver.")),
    "account.suspended": (_("Account suspended"), _("%(actor)s suspended the account of %(subject)s.")),
    "account.suspension_lifted": (_("Suspension lifted"), _("%(actor)s lifted the suspension of %(subject)s.")),
    "sync.source_added": (_("Sync source added"), _("%(actor)s added the sync source “%(subject)s”.")),
    "sync.source_changed": (_("Sync source changed"), _("%(actor)s changed the sync source “%(subject)s”.")),
    "sync.source_deleted": (_("Sync source deleted"), _("%(actor)s deleted the sync source “%(subject)s”.")),
    "sync.failed": (_("Sync failed"), _("The sync “%(subject)s” failed. %(cause)s")),
    "sync.refused": (_("Synced file refused"), _("%(file)s from “%(subject)s” could not be imported.")),
    "sync.waiting": (_("Synced file held"), _("%(file)s was held for HR.")),
    "sync.approved": (_("Synced file approved"), _("%(actor)s approved %(file)s, with which %(people)s people leave.")),
    "sync.decided": (
        _("Synced changes decided"),
        _("%(actor)s decided on %(held)s changes from “%(subject)s”, and declined %(declined)s."),
    ),
    "sync.rejected": (_("Synced file rejected"), _("%(actor)s rejected %(file)s.")),
    "employees.exported": (_("Employees exported"), _("%(actor)s exported every employee record.")),
    "employees.login_linked": (
        _("Account linked"),
        _("%(actor)s linked the account of %(subject)s to employee %(employee_id)s."),
    ),
    "expenses.imported": (_("Expenses imported"), _("%(actor)s imported expenses from %(file)s: %(added)s new.")),
    "expenses.undone": (
        _("Expense import undone"),
        _("%(actor)s undid the import of %(file)s: %(removed)s expenses removed."),
    ),
    "calendars.imported": (_("Calendar imported"), _("%(actor)s imported the busy times of %(subject)s.")),
    "calendars.linked": (_("Calendar linked"), _("%(actor)s linked a calendar at %(host)s for %(subject)s.")),
    "calendars.removed": (_("Calendar removed"), _("%(actor)s removed the calendar of %(subject)s.")),
    "calendars.failed": (_("Calendar not read"), _("The calendar of %(subject)s could not be read. %(cause)s")),
    "imports.mapping_saved": (_("Import choices saved"), _("%(actor)s saved the choices for files like %(file)s.")),
    "imports.mapping_forgotten": (
        _("Import choices forgotten"),
        _("%(actor)s removed the choices for files like %(file)s."),
    ),
    "imports.sensitive_included": (
        _("Sensitive columns imported"),
        _("%(actor)s chose to import sensitive columns from %(file)s: %(columns)s."),
    ),
    "model.saved": (_("Language model saved"), _("%(actor)s tested and saved %(subject)s.")),
    "model.address_confirmed": (
        _("Language model’s address confirmed"),
        _("%(actor)s confirmed that employees’ data may go to %(address)s."),
    ),
    "model.switched": (_("Language model switched on"), _("%(actor)s switched to %(subject)s.")),
    "model.removed": (_("Language model removed"), _("%(actor)s removed %(subject)s.")),
    "switch.off": (_("Switched off"), _("%(actor)s switched “%(subject)s” off.")),
    "switch.on": (_("Switched on"), _("%(actor)s switched “%(subject)s” on.")),
    "switch.reworded": (_("Switch reworded"), _("%(actor)s changed the message or link for “%(subject)s”.")),
    "mail.retried": (_("Email tried again"), _("%(actor)s had an undelivered email tried again.")),
    "mail.discarded": (_("Email discarded"), _("%(actor)s discarded an undelivered email.")),
    "rules.written": (_("Rule written"), _("%(actor)s wrote the rule “%(subject)s”.")),
    "rules.changed": (_("Rule changed"), _("%(actor)s changed the rule “%(subject)s”.")),
    "rules.approved": (_("Rule approved"), _("%(actor)s approved the rule “%(subject)s”.")),
    "rules.rejected": (_("Rule rejected"), _("%(actor)s rejected the rule “%(subject)s”.")),
    "rules.carried_over": (
        _("Rule carried over"),
        _("The rule “%(subject)s” was kept for a new version, because its clause is unchanged."),
    ),
    "rules.tried": (_("Rule tried"), _("%(actor)s tried the rule “%(rule)s” on the record of %(subject)s.")),
    "leave.requested": (_("Leave requested"), _("%(actor)s asked for leave: %(subject)s.")),
    "leave.reported": (_("Absence reported"), _("%(actor)s reported an absence: %(subject)s.")),
    "leave.kind_saved": (_("Kind of leave saved"), _("%(actor)s saved the kind of leave “%(subject)s”.")),
    "leave.changed": (_("Leave changed"), _("%(actor)s asked to change their leave of %(old)s to %(subject)s.")),
    "leave.approved": (_("Leave approved"), _("%(actor)s approved the leave of %(employee)s: %(subject)s.")),
    "leave.declined": (_("Leave declined"), _("%(actor)s declined the leave of %(employee)s: %(subject)s.")),
    "leave.cancelled": (_("Leave cancelled"), _("%(actor)s cancelled the leave of %(employee)s: %(subject)s.")),
    "leave.opened": (_("Leave request opened"), _("%(actor)s opened a leave request of %(employee)s.")),
    "leave.chased": (_("Leave request chased"), _("%(approver)s was reminded of a request of %(employee)s.")),
    "leave.passed_on": (_("Leave request passed on"), _("A request of %(employee)s passed to %(approver)s.")),
    "leave.reconciled": (
        _("Leave compared with an import"),
        _("Leave was compared with new balances: %(matched)s matched, %(doubtful)s to check."),
    ),
    "leave.marked_deducted": (
        _("Leave marked as deducted"),
        _("%(actor)s said that the balance of %(employee)s has %(subject)s taken off."),
    ),
    "leave.marked_not_deducted": (
        _("Leave marked as not deducted"),
        _("%(actor)s said that the balance of %(employee)s does not have %(subject)s taken off."),
    ),
    "leave.exported": (_("Leave exported"), _("%(actor)s exported leave (requests: %(requests)s).")),
    "details.proposed": (_("Change of details asked for"), _("%(actor)s asked for a change: %(subject)s.")),
    "details.withdrawn": (_("Change of details withdrawn"), _("%(actor)s withdrew a change: %(subject)s.")),
    "details.opened": (_("Change of details opened"), _("%(actor)s opened a change of %(employee)s.")),
    "details.approved": (_("Change of details approved"), _("%(actor)s approved a change of %(employee)s.")),
    "details.declined": (_("Change of details declined"), _("%(actor)s declined a change of %(employee)s.")),
    "details.confirmed": (_("Change of details confirmed"), _("%(actor)s confirmed a change of %(employee)s.")),
    "details.confirmed_by_import": (_("Change of details imported"), _("A file confirmed a change of %(employee)s.")),
    "details.exported": (_("Changes of details exported"), _("%(actor)s exported changes (changes: %(changes)s).")),
    "details.set_up": (_("Changeable detail saved"), _("%(actor)s saved the detail “%(subject)s”.")),
    "webhook.delivered": (_("Event delivered"), _("The HR system accepted event %(event_id)s.")),
    "webhook.retried": (_("Event tried again"), _("%(actor)s had event %(event_id)s sent again.")),
    "webhook.discarded": (_("Event discarded"), _("%(actor)s discarded event %(event_id)s.")),
    "records.read": (
        _("Records read"),
        _("The assistant read other people’s records for %(actor)s (people: %(people)s)."),
    ),
    "access.refused": (_("Access refused"), _("The assistant refused to show %(actor)s other people’s %(data)s.")),
    "privacy.period_set": (_("Retention period set"), _("%(actor)s set “%(kind)s” to be kept for %(new)s days.")),
    "privacy.period_removed": (_("Retention period removed"), _("%(actor)s set “%(kind)s” to be kept for good.")),
    "privacy.purged": (_("Old data deleted"), _("“%(kind)s” older than %(days)s days were deleted.")),
    "privacy.hold_placed": (_("Legal hold placed"), _("%(actor)s placed a legal hold on %(subject)s.")),
    "privacy.hold_lifted": (_("Legal hold lifted"), _("%(actor)s lifted the legal hold on %(subject)s.")),
    "privacy.exported": (_("Personal data exported"), _("%(actor)s exported the data of %(subject)s.")),
    "privacy.erased": (_("Employee erased"), _("%(actor)s erased an employee. Reason: %(reason)s")),
    "privacy.erasure_refused": (_("Erasure refused"), _("%(actor)s could not erase %(subject)s.")),
    "change.refused": (_("Change refused"), _("The assistant refused to change a record for %(actor)s.")),
    "request.refused": (_("Request refused"), _("The assistant refused a request of %(actor)s.")),
    "page.refused": (_("Page refused"), _("%(actor)s was refused %(method)s %(page)s.")),
    "audit.exported": (_("Audit trail exported"), _("%(actor)s exported the audit trail (entries: %(entries)s).")),
    "audit.erased": (_("Content erased"), _("%(actor)s erased %(what)s. Reason: %(reason)s")),
    "case.opened": (_("Case opened"), _("%(actor)s opened case %(subject)s.")),
    "case.added_to": (_("Case added to"), _("%(actor)s added to case %(subject)s.")),
    "case.read": (_("Case read"), _("%(actor)s read case %(subject)s of %(asker)s.")),
    "case.answered": (_("Case answered"), _("%(actor)s answered case %(subject)s.")),
    "case.reassigned": (_("Case reassigned"), _("%(actor)s gave case %(subject)s to %(owner)s.")),
    "case.closed": (_("Case closed"), _("%(actor)s closed case %(subject)s.")),
    "case.reopened": (_("Case reopened"), _("%(actor)s reopened case %(subject)s.")),
    "case.overdue": (_("Case overdue"), _("Case %(subject)s became overdue.")),
    "case.restricted": (_("Case kept from someone"), _("%(actor)s chose who may not read case %(subject)s.")),
    "password.dropped": (
        _("Password from HR removed"),
        _("%(subject)s used single sign-on, so the password that came through HR was removed."),
    ),
    "conversation.released": (_("Conversation released"), _("%(actor)s released a conversation to %(asker)s.")),
    "conversation.kept": (_("Conversation kept"), _("%(actor)s kept a confidential conversation after an erasure.")),
    "conversation.made_confidential": (
        _("Conversation made confidential"),
        _("A conversation of %(asker)s was moved to confidential HR."),
    ),
    "transcript.opened": (_("Transcript opened"), _("%(actor)s opened a transcript.")),
    "transcript.revealed": (
        _("Name and pay revealed"),
        _("%(actor)s revealed the name and figures in a transcript. Reason: %(reason)s"),
    ),
    "transcript.searched": (
        _("Transcripts searched by person or figure"),
        _("%(actor)s searched transcripts for “%(words)s”. Reason: %(reason)s"),
    ),
    "transcript.searched_in_confidence": (
        _("Search by confidential HR"),
        _("%(actor)s searched transcripts for “%(words)s”. Reason: %(reason)s"),
    ),
    "backup.made": (_("Backup made"), _("The installation was backed up to %(filename)s.")),
    "backup.revocation_repeated": (
        _("Access revoked again"),
        _("What was revoked from %(subject)s after the backup was revoked again."),
    ),
    "backup.leavers_kept": (_("Leavers kept"), _("People who left after the backup stay left: %(count)s.")),
    "backup.restored": (_("Backup restored"), _("The backup of %(made_at)s was restored from %(filename)s.")),
    "review.assigned": (_("Review assigned"), _("%(actor)s gave the review of an answer to %(owner)s.")),
    "review.right": (_("Answer marked right"), _("%(actor)s marked an answer as right.")),
    "review.wrong": (_("Answer marked wrong"), _("%(actor)s marked an answer as wrong.")),
    "review.reopened": (_("Review reopened"), _("%(actor)s put an answer back in the review queue.")),
    "review.disputed": (_("Review disputed"), _("An answer that was marked right was then marked not helpful.")),
    "review.commented": (_("Review commented on"), _("%(actor)s commented on an answer.")),
}


def event_name(event: str) -> str:
    return str(EVENTS[event][0]) if event in EVENTS else _words(event)


def sentence(entry: AuditEntry) -> str:
    if not hasattr(entry, "content"):
        return _("%s. The details were erased.") % event_name(entry.event)
    details = {"actor": _("The system"), **shown_details(entry)}
    if details.get("role") in Role.values:
        details["role"] = Role(details["role"]).label
    if details["actor"] == _("An employee") and not str(EVENTS.get(entry.event, ("", "%"))[1]).startswith("%"):
        details["actor"] = _("an employee")
    try:
        return str(EVENTS[entry.event][1]) % details
    except KeyError:
        text = _("%(actor)s: %(name)s (%(subject)s).") if "subject" in details else _("%(actor)s: %(name)s.")
        return text % {**details, "name": event_name(entry.event)}


def facts(entry: AuditEntry) -> list[tuple[str, str]]:
    """Everything that the entry holds, as labels and text."""
    details = shown_details(entry)
    labels = {"actor": _("Who"), "subject": _("About")}
    return [(str(labels.get(key) or _words(key)), _text(value)) for key, value in details.items()]


def _words(name: str) -> str:
    return str(capfirst(name.replace(".", " ").replace("_", " ")))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
