# Sourced by .ci/run: a private PostgreSQL with pgvector and a private Redis, both under $scratch.

# Not under the home folder, which the user that PostgreSQL runs as may be unable to enter.
services=${CI_SERVICES_DIR:-/var/tmp/hrassist-ci-services}

install_services() {
    if [[ -x $services/bin/postgres && -x $services/bin/redis-server ]] &&
        [[ -f $("$services/bin/pg_config" --sharedir)/extension/vector.control ]]; then
        return
    fi
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, or point CI_SERVICES_DIR at a prefix with PostgreSQL, pgvector and Redis." >&2
        return 1
    fi
    micromamba create --yes --quiet --prefix "$services" --channel conda-forge postgresql pgvector redis-server
}

# PostgreSQL refuses to run as root.
unprivileged() {
    if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Sets database_url and redis_url.
start_services() {
    local port
    mkdir "$scratch/postgres"
    if ((EUID == 0)); then
        chmod a+x "$scratch"
        chown nobody "$scratch/postgres"
    fi
    port=$(free_port)
    unprivileged "$services/bin/initdb" -D "$scratch/postgres" -U hrassist -A trust -E UTF8 --locale C.UTF-8 \
        --no-sync >/dev/null
    unprivileged "$services/bin/pg_ctl" start --silent -D "$scratch/postgres" -l "$scratch/postgres/log" \
        -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=200"
    database_url=postgres://hrassist@127.0.0.1:$port/postgres

    port=$(free_port)
    "$services/bin/redis-server" --bind 127.0.0.1 --port "$port" --save "" --dir "$scratch" >"$scratch/redis.out" &
    redis_pid=$!
    redis_url=redis://127.0.0.1:$port/0
    for _ in {1..100}; do
        "$services/bin/redis-cli" -p "$port" ping &>/dev/null && return
        sleep 0.1
    done
    cat "$scratch/redis.out" >&2
    return 1
}

stop_services() {
    if [[ -f $scratch/postgres/postmaster.pid ]]; then
        unprivileged "$services/bin/pg_ctl" stop --silent -D "$scratch/postgres" -m immediate
    fi
    if [[ -n ${redis_pid:-} ]]; then
        kill "$redis_pid"
        wait "$redis_pid"
    fi
}
