import pytest
from django.core.management import CommandError, call_command

from policies import rules
from policies.models import Document, Version
from tests.policies.library import library_fixture, stored_files  # noqa: F401


@pytest.fixture
def folder(tmp_path, library):
    files = {"bikes.md": "Two locks.", "more/cars.TXT": "Park outside.", "map.gif": "x", ".a.md": "x", ".old/b.md": "x"}
    for name, text in files.items():
        path = tmp_path / "handbook" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "handbook"


def test_a_folder_is_read_in_full_without_hidden_or_unsupported_files(folder, library, capsys):
    call_command("import_policies", folder, folder / "bikes.md")
    output = capsys.readouterr()
    assert output.out == "Imported 2 documents; 0 unchanged.\n"
    assert f"Passed over {folder / 'map.gif'}" in output.err
    assert library.found("park") == ["Park outside.", "Two locks."]


def test_the_lock_file_of_an_open_document_is_passed_over(folder, library, capsys):
    (folder / "~$bikes.docx").write_bytes(b"\x05Maria\x00\x00")
    call_command("import_policies", folder)
    output = capsys.readouterr()
    assert output.out == "Imported 2 documents; 0 unchanged.\n"
    assert "~$bikes.docx" in output.err


def test_the_same_path_replaces_a_changed_file_and_leaves_the_others(folder, library, capsys, monkeypatch):
    call_command("import_policies", folder)
    (folder / "bikes.md").write_text("Three locks.")
    monkeypatch.chdir(folder / "more")
    call_command("import_policies", "..")
    assert capsys.readouterr().out.endswith("Imported 1 document; 1 unchanged.\n")
    assert (Document.objects.count(), Version.objects.count()) == (2, 3)
    assert library.found("locks") == ["Three locks.", "Park outside."]


@pytest.mark.parametrize(
    ("name", "cause"), [("map.gif", "not a supported"), ("gone.md", "does not exist"), ("empty", "holds no supported")]
)
def test_a_bad_path_is_named_and_nothing_is_imported(folder, name, cause):
    (folder / "empty").mkdir()
    with pytest.raises(CommandError, match=f"{name} .*{cause}"):
        call_command("import_policies", folder / "bikes.md", folder / name)
    assert not Document.objects.exists()


def test_one_unreadable_file_stops_the_whole_import(folder, tmp_path):
    (folder / "zoo.txt").write_bytes(b"\x89PNG\r\n")
    with pytest.raises(CommandError, match=r"zoo\.txt is an image"):
        call_command("import_policies", folder)
    assert (Document.objects.count(), stored_files(tmp_path)) == (0, [])


def test_a_fault_on_the_last_file_undoes_the_first(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "draft_rules", lambda version: 1 / (version.filename == "bikes.md"))
    with pytest.raises(ZeroDivisionError):
        call_command("import_policies", folder)
    assert (Document.objects.count(), stored_files(tmp_path)) == (0, [])


def test_without_models_it_imports_and_says_so(folder, library, capsys):
    library.models.available = False
    call_command("import_policies", folder)
    assert "keywords" in capsys.readouterr().err
    assert library.found("lock") == ["Two locks."]
