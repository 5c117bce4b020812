# Sourced by the scripts beside it: installs what is missing, and nothing twice.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

QT_PACKAGES=(
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0
    libwayland-client0 libwayland-cursor0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-render0
    libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1
    libxkbcommon-x11-0 libxkbcommon0
)

fail() {
    echo "sigcap: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_recent_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# Apple's python3 is 3.9, and a newer one is often there only under its versioned name.
recent_python() {
    local name
    for name in python3 python3.14 python3.13 python3.12 python3.11; do
        is_recent_python "$name" && echo "$name" && return 0
    done
    fail "This needs Python 3.11 or later, and found none: install one, then run this again."
}

install_system_packages() {
    command -v apt-get >/dev/null || return 0
    local wanted=("$@") missing=() present package
    python3 -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv)
    # A renamed package (libglib2.0-0t64) still provides its old name.
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed' | tr ',' ' ')
    for package in "${wanted[@]}"; do
        [[ $present == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing these system packages with apt-get, as root: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# $1 is "app", or the name of an extra in pyproject.toml.
install_python_packages() {
    local stamp=".venv/installed-$1" target=".[$1]" python
    [[ $1 == app ]] && target=.
    cmp -s pyproject.toml "$stamp" && return 0
    if ! is_recent_python .venv/bin/python || [[ ! -x .venv/bin/pip ]]; then
        python=$(recent_python) || exit
        "$python" -m venv --clear .venv
    fi
    echo "Installing sigcap and its Python packages into $PWD/.venv" >&2
    .venv/bin/python -m pip install --quiet --editable "$target" >&2
    cp pyproject.toml "$stamp"
}
