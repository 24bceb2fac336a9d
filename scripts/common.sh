# shellcheck shell=sh
# Shared by the scripts beside it, which run from the top of the checkout.

say() { echo "plan-panel: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

apt_install() {
    say "Installing $1 for the whole machine with apt."
    if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi
    $sudo apt-get update -qq || say "apt could not refresh every list. Trying with what it has."
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1"
}

find_python() {
    for candidate in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    fail "Python 3.11 or newer is needed. Install it, or name it: make PYTHON=/path/to/python"
}

# Debian and Ubuntu ship Python without the part that puts pip into an environment.
venv_with_pip() {
    python=$(find_python)
    if ! "$python" -c 'import ensurepip' 2>/dev/null && have apt-get; then
        apt_install "$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info.minor)')"
    fi
    "$python" -m venv "$1"
}
