# shellcheck shell=bash
# Installs missing Debian packages. Sourced by tests/run, perf/run and .ci/run.

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

# need_packages PACKAGE...: installs those that are missing, and says which. Where it can't, it
# lists them and fails. FILCH_SKIP_PACKAGES=1 says that you have installed them your own way.
need_packages() {
    [[ ${FILCH_SKIP_PACKAGES:-0} == 0 ]] || return 0
    if ! has_apt; then
        echo "This needs what Debian packages as: $*" >&2
        echo "Install your system's equivalents, and run again with FILCH_SKIP_PACKAGES=1." >&2
        return 1
    fi

    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. As root: apt-get install ${missing[*]}" >&2
        return 1
    fi
    echo "Installing: ${missing[*]}" >&2
    # One unreachable source fails the update, though the install may not need it.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# What every build of the tests needs.
need_build_packages() {
    need_packages gcc libc6-dev cmake ninja-build liburcu-dev libcriterion-dev python3 zlib1g-dev
}

# What filch-perf, the examples and the differential, model and install tests need besides.
need_test_packages() {
    need_packages g++ gzip default-jdk-headless relacy-dev spin git make pkg-config \
        libjansson-dev abigail-tools dpkg-dev file groff-base
}
