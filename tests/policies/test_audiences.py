import pytest
from django.core.management import CommandError, call_command

from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from policies import scope, search, services
from policies.audiences import Audience
from policies.models import Document, Version
from policies.services import PolicyFile, Terms
from tests.policies.library import library_fixture, stored_files  # noqa: F401
from tests.publishing import import_files

TEXT = b"# Sheds\n\nThe shed code is 4711."


def share(audience, name="sheds.md"):
    return import_files([PolicyFile(name, name, TEXT)], actor=None, terms=Terms(audience))[0]


@pytest.mark.parametrize(
    ("audience", "readers"),
    [
        (Audience(), "employee manager colleague hr"),
        (Audience(locations=("york", "Hull")), "colleague hr"),
        (Audience(locations=("New York", "Leeds East", ".*")), "hr"),
        (Audience(units=("Design",)), "employee manager hr"),
        (Audience(statuses=("Probation",)), "colleague hr"),
        (Audience(managers_only=True), "manager hr"),
        (Audience(hr_only=True), "hr"),
        (Audience(locations=("York",), units=("Design",)), "hr"),
    ],
    ids=str,
)
def test_one_audience_governs_search_list_viewer_and_download(library, cast, client, audience, readers):
    version = share(audience)
    for name, person in vars(cast).items():
        client.force_login(person.user)
        viewer = Viewer.of(person.user)
        pages = [f"/policies/{version.document_id}/?version={version.pk}", f"/policies/files/{version.pk}/"]
        seen = [
            bool(search.search(viewer, "shed code", scope=scope.current(viewer))),
            "Sheds" in client.get("/policies/").text,
            *(b"4711" in client.get(page).content for page in [*pages, pages[1] + "view/"]),
        ]
        assert seen == [name in readers.split()] * 5, name
        if name != "hr":
            assert bool(search.search(viewer, "shed code in York")) == seen[0], name


def test_an_account_without_a_record_reads_only_what_is_for_everyone(library):
    share(Audience(locations=("Leeds",)), "a.md")
    share(Audience(managers_only=True), "b.md")
    public = share(None)
    assert scope.current(Viewer.of(User.objects.create(username="guest"))).version_ids == (public.pk,)


def test_hr_is_answered_from_another_offices_rules_only_by_naming_it(library, cast):
    york = share(Audience(locations=("York",)), "york.md")
    own = [share(Audience(locations=("Leeds",)), "leeds.md").pk, share(Audience(hr_only=True), "hr.md").pk]
    hr = Viewer.of(cast.hr.user)
    assert list(scope.for_question(hr, "What is my shed code?").version_ids) == own
    assert list(scope.for_question(hr, "What is the shed code in york?").version_ids) == [york.pk, *own]


def test_someone_who_has_left_reads_nothing(library, cast):
    share(None)
    RoleGrant.objects.create(user=cast.manager.user, role=Role.HR)
    cast.manager.user.is_active = False
    assert scope.for_question(Viewer.of(cast.manager.user), "shed").version_ids == ()


def test_a_restricted_upload_is_restricted_before_it_is_read_and_stays_so(library):
    services.add_version("guide.md", "guide.md", TEXT, actor=None, terms=Terms(Audience(hr_only=True)))
    assert not Document.objects.visible_to(library.viewer).exists()
    library.publish("The shed code is 1234.")
    assert library.found("shed code") == []


def test_an_upload_cannot_open_the_present_text_to_other_people(library, tmp_path):
    share(Audience(hr_only=True))
    with pytest.raises(Refusal, match="another audience"):
        services.upload("sheds.md", "sheds.md", b"Ask.", actor=None, terms=Terms(Audience(locations=("Leeds",))))
    assert (Document.objects.get().hr_only, Version.objects.count(), len(stored_files(tmp_path))) == (True, 1, 1)


def test_a_change_of_audience_applies_at_once_and_is_audited(library):
    document = share(None).document
    assert library.found("shed code")
    services.set_audience(document, Audience(locations=("York",)), actor=library.hr)
    assert library.found("shed code") == []
    entry = AuditEntry.objects.get(event="policies.audience_changed", actor_id=library.hr.pk)
    assert (entry.content.details["old"], entry.content.details["new"]) == ("Everyone", "York")


def test_the_command_sets_keeps_and_lifts_an_audience(library, tmp_path, capsys):
    (path := tmp_path / "sheds.md").write_bytes(TEXT)
    call_command("import_policies", path, "--location=York", "--location=Yrok", "--managers-only")
    assert "“Yrok”; check the spelling" in capsys.readouterr().err
    path.write_bytes(TEXT + b" Keep it safe.")
    call_command("import_policies", path)
    assert Document.objects.get().audience == Audience(locations=("York", "Yrok"), managers_only=True)
    call_command("import_policies", path, "--everyone")
    assert Document.objects.get().audience.is_everyone


@pytest.mark.parametrize("flags", [["--location="], ["--everyone", "--hr-only"], ["--effective=soon"]])
def test_the_command_refuses_flags_that_make_no_sense(library, tmp_path, flags):
    (path := tmp_path / "sheds.md").write_bytes(TEXT)
    with pytest.raises(CommandError, match=r"is not a location|cannot be combined|YYYY-MM-DD"):
        call_command("import_policies", path, *flags)
    assert not Document.objects.exists()


@pytest.mark.parametrize(
    ("own", "team", "may_read"),
    [("active", "on_leave", True), ("on_leave", "active", True), ("active", "left", False), ("left", "active", False)],
)
def test_a_manager_is_someone_still_employed_with_a_report_who_is_too(cast, library, own, team, may_read):
    share(Audience(managers_only=True))
    Employee.objects.filter(manager=cast.manager).update(state=Employee.State(team))
    cast.manager.state = Employee.State(own)
    assert Document.objects.visible_to(Viewer(cast.manager.user, cast.manager)).exists() is may_read
