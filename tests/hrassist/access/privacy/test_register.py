from django.apps import apps

from hrassist.access.privacy import register


def test_every_model_says_once_whether_it_holds_personal_data():
    """To mend this, add the model to HOLDINGS or IMPERSONAL in its app's personal_data.py."""
    declared = [model for each in register.holdings() for model in (each.model, *each.parts)] + register.impersonal()
    installed = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    assert sorted(model._meta.label for model in declared) == sorted(model._meta.label for model in installed)


def test_no_impersonal_model_points_at_a_person_or_their_words():
    personal = {each.model for each in register.holdings() if each.whose}
    for model in register.impersonal():
        assert not {field.related_model for field in model._meta.fields} & personal, model


def test_whatever_belongs_to_an_employee_is_exported_except_being_named_in_a_concern():
    unexported = [each.model._meta.label for each in register.holdings() if each.whose and not each.exported]
    assert unexported == ["cases.Case_excluded"]


def test_the_planted_person_has_a_row_in_every_table_that_can_hold_one(planted):
    assert [each.model.__name__ for each in register.holdings() if each.whose and not each.of(planted.person)] == [
        "Hold"
    ]
