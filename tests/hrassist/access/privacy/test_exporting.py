import io
import json

from django.core.management import call_command

from hrassist.access.privacy import exporting, holds
from hrassist.accounts.models import Role
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.access.privacy.conftest import ID, MARKER, NAME, signed_in, with_role


def exported(person, **options):
    return "".join(exporting.export(person, **options))


def test_the_download_has_rows_from_every_table_and_no_secret(planted, cast):
    holds.place(planted.person, "Claim 12", actor=None)
    response = signed_in(cast.hr.user).post(f"/admin/privacy/datasubject/{planted.person.pk}/", {"do": "export"})
    text = b"".join(response.streaming_content).decode()
    document = json.loads(text)
    assert [table for table, rows in document.items() if not rows] == []
    assert document["employees.employee"][0]["name"] == NAME
    assert document["agents.run"][0]["answer"] == MARKER
    secrets = (planted.user.api_tokens.get().digest, "d" * 64, "e" * 64, "-key", "Claim 12", "A concern", "dress code")
    assert [secret for secret in secrets if secret in text] == []
    assert AuditEntry.objects.get(event="privacy.exported").actor_id == cast.hr.user_id


def test_confidential_matters_go_only_to_someone_who_may_read_them(planted, cast):
    def command(*flags):
        call_command("export_person", ID, *flags, stdout=(out := io.StringIO()))
        return out.getvalue()

    for text in (exported(planted.person, actor=cast.hr.user), command()):
        assert "Private" not in text and "case.opened" not in text
    confidential_hr = with_role(cast.hr.user, Role.CONFIDENTIAL_HR)
    for text in (exported(planted.person, actor=confidential_hr), command("--confidential")):
        assert "Private" in text and "case.opened" in text


def test_a_managers_export_withholds_what_they_read_of_others(planted, cast):
    text = exported(cast.manager, actor=cast.hr.user)
    assert "And her sick leave?" in text
    assert MARKER not in text
