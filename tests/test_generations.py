import uuid
from itertools import count

from hrassist.models import Generation
from hrassist.system import generations


def counter():
    generations.advance("counted")
    return generations.Cached(count().__next__, "counted")


def advance_elsewhere():
    Generation.objects.update(mark=uuid.uuid4())


def test_a_block_asks_the_database_once(db, django_assert_num_queries):
    cached = counter()
    cached()

    with django_assert_num_queries(1), generations.read_once():
        assert [cached(), cached()] == [0, 0]


def test_a_block_sees_what_changed_before_it_and_what_it_changes_itself(db):
    cached = counter()
    cached()
    advance_elsewhere()

    with generations.read_once():
        assert cached() == 1
        generations.advance("counted")
        assert cached() == 2


def test_a_cache_is_never_built_from_an_older_one(db):
    inner = counter()
    outer = generations.Cached(inner, "counted")
    inner()

    with generations.read_once():
        advance_elsewhere()
        assert outer() == 1
