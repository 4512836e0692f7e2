import re

from tests.processes import closed_port, installation, needs_redis, served, sqlite_only

BALANCE = "how many annual leave days have I got left?"


def test_a_first_start_prints_the_link_that_creates_an_administrator():
    with served(demo=False) as site:
        path = re.search(rf"one-time link:\n{re.escape(site.url)}(\S+)", site.server.output)[1]
        status, page = site.request(path)
        assert status == 200
        assert 'type="password"' in page
        assert site.server.stop() == 0
        assert "Traceback" not in site.server.output


@sqlite_only
def test_without_a_network_it_starts_on_keyword_search_and_says_so(tmp_path):
    with closed_port() as port:
        empty_cache = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"], str(tmp_path))
        with served(HF_ENDPOINT=f"http://127.0.0.1:{port}", **empty_cache) as site:
            assert "keyword" in site.server.output
            assert "Traceback" not in site.server.output
            assert site.api("L1014", "policies/search/?q=parental+leave")["results"]
            assert "18" in site.ask("L1014", BALANCE)["answer"]


@sqlite_only
def test_the_demo_keeps_to_a_folder_of_its_own_and_is_refused_once_that_holds_real_data(tmp_path):
    home = {"HRASSIST_DATA_DIR": "", "HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    with installation(DATABASE_URL="", REDIS_URL="", **home) as site:
        staff = tmp_path / "staff.csv"
        staff.write_text("id,name\nR1,Ottilie Brandvold\n")
        assert site.run("import_employees", staff).returncode == 0
        demo = next(tmp_path.rglob("hrassist.sqlite3")).parent / "demo"
        assert site.run("import_employees", staff, HRASSIST_DATA_DIR=str(demo)).returncode == 0

        refused = site.run("serve", "--demo", "--port", 0)

    assert refused.returncode == 1
    assert refused.stderr.startswith(f"The data folder {demo} holds data that is not the demo's")


@needs_redis
def test_with_redis_a_question_waits_for_a_separate_worker_and_is_answered_by_it():
    with installation() as site:
        site.server = site.start("serve", "--demo", "--port", site.port)
        site.server.wait_until(lambda: "ready at" in site.server.output)
        site.server.wait_until(lambda: "No worker" in site.request("/healthz")[1])
        assert site.health() == 503
        run = site.ask("L1014", BALANCE, wait=1)
        assert (run["status"], run["steps"]) == ("queued", [])

        worker = site.start("worker")
        worker.wait_until(lambda: site.health() == 200)
        run = site.api("L1014", f"runs/{run['id']}/?wait=60")
        assert run["outcome"] == "answered"
        assert "18" in run["answer"]

        assert worker.stop() == 0
        assert site.health() == 503
