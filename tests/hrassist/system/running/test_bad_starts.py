import os
import signal
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.processes import DATABASE_URL, HRASSIST, closed_port, installation, needs_postgresql, sqlite_only


@pytest.fixture(params=[pytest.param("sqlite", marks=sqlite_only)])
def fresh():
    with installation(is_new=True, DATABASE_URL="", REDIS_URL="") as empty:
        yield empty


def refusal(result):
    assert result.returncode != 0
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_a_taken_port_is_refused_before_the_database_is_created(fresh):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is already in use" in refusal(fresh.run("serve", "--demo", "--port", port))
    assert not (fresh.data_dir / "hrassist.sqlite3").exists()


def test_a_port_that_cannot_exist_is_refused(fresh):
    assert "--port must be" in refusal(fresh.run("serve", "--port", 70000))


def test_an_unreachable_database_is_named_without_its_password(fresh):
    with closed_port() as port:
        said = refusal(fresh.run("serve", "--port", 0, DATABASE_URL=f"postgres://hr:tiger-lily@127.0.0.1:{port}/hr"))
    assert "DATABASE_URL" in said
    assert "refused" in said
    assert "tiger-lily" not in said


@pytest.mark.parametrize("command", [["serve", "--port", 0], ["worker"]], ids=["serve", "worker"])
@sqlite_only
def test_an_unreachable_redis_is_named_without_its_password(command):
    with closed_port() as port, installation() as site:
        said = refusal(site.run(*command, REDIS_URL=f"redis://:tiger-lily@127.0.0.1:{port}/0"))
    assert "REDIS_URL" in said
    assert "tiger-lily" not in said


def test_a_worker_needs_redis(fresh):
    assert "needs REDIS_URL" in refusal(fresh.run("worker"))


def test_a_bad_variable_is_named(fresh):
    assert "HRASSIST_TIME_ZONE" in refusal(fresh.run("serve", HRASSIST_TIME_ZONE="Europe/Atlantis"))


def test_a_data_folder_that_is_a_file_is_refused(fresh):
    fresh.data_dir.write_text("")
    assert "HRASSIST_DATA_DIR" in refusal(fresh.run("export_employees"))


def test_a_damaged_database_is_refused_and_left_alone(fresh):
    fresh.data_dir.mkdir()
    damaged = fresh.data_dir / "hrassist.sqlite3"
    damaged.write_text("not a database " * 100)
    assert "not a database" in refusal(fresh.run("export_employees"))
    assert damaged.read_text() == "not a database " * 100


def test_a_misspelt_command_gets_a_suggestion(fresh):
    assert "did you mean serve?" in refusal(fresh.run("sreve"))


def test_the_rival_agents_package_is_reported(fresh):
    rival = fresh.folder / "openai_agents-1.0.dist-info"
    rival.mkdir()
    (rival / "METADATA").write_text("Name: openai-agents\nVersion: 1.0\n")
    assert "collides" in refusal(fresh.run("check", PYTHONPATH=str(fresh.folder)))


def test_help_lists_our_commands_first_and_leaves_no_data_folder(fresh):
    shown = fresh.run().stdout
    assert shown.index("serve") < shown.index("import_employees") < shown.index("makemigrations")
    assert not fresh.data_dir.exists()


def test_a_closed_pipe_gets_a_sentence(fresh):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        result = subprocess.run(HRASSIST, env=fresh.environment, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (141, "The output was closed before everything was written.\n")


def test_ctrl_c_during_start_up_gets_a_sentence(fresh):
    server = fresh.start("serve", "--port", fresh.port)
    server.wait_until(lambda: fresh.health() is not None)
    server.popen.send_signal(signal.SIGINT)
    assert server.popen.wait(60) == 130
    assert server.output.endswith("Stopped by Ctrl-C.\n")
    assert "Traceback" not in server.output


def test_commands_that_start_together_migrate_one_at_a_time():
    with installation(is_new=True) as empty, ThreadPoolExecutor() as pool:
        results = list(pool.map(empty.run, ["export_employees"] * 3))
    assert [result.returncode for result in results] == [0, 0, 0], results


@needs_postgresql
def test_a_database_user_who_may_not_enable_pgvector_is_told_what_to_ask_for():
    role = f"plain_{uuid.uuid4().hex}"
    with psycopg.connect(DATABASE_URL, autocommit=True) as server, installation(is_new=True) as empty:
        server.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'tiger-lily'")
        try:
            url = urlsplit(empty.environment["DATABASE_URL"])
            as_role = url._replace(netloc=f"{role}:tiger-lily@{url.netloc.rpartition('@')[2]}").geturl()
            assert "CREATE EXTENSION vector" in refusal(empty.run("export_employees", DATABASE_URL=as_role))
        finally:
            server.execute(f"DROP ROLE {role}")


@needs_postgresql
def test_a_pgvector_that_is_too_old_is_refused_with_the_minimum():
    with (
        installation(is_new=True) as empty,
        psycopg.connect(empty.environment["DATABASE_URL"], autocommit=True) as database,
    ):
        database.execute("CREATE EXTENSION vector")
        database.execute("UPDATE pg_extension SET extversion = '0.6.0' WHERE extname = 'vector'")
        assert "pgvector 0.6.0, and HR Assist needs 0.7 or later" in refusal(empty.run("export_employees"))
