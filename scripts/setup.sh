# Sourced by the scripts beside it: installs what is missing, and nothing twice.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

QT_PACKAGES=(
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0
    libwayland-client0 libwayland-cursor0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-render0
    libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1
    libxkbcommon-x11-0 libxkbcommon0
)

install_system_packages() {
    command -v apt-get >/dev/null || return 0
    local wanted=("$@") missing=() sudo=() present package
    python3 -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv)
    # A renamed package (libglib2.0-0t64) still provides its old name.
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed' | tr ',' ' ')
    for package in "${wanted[@]}"; do
        [[ $present == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing these system packages with ${sudo[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# $1 is "app", or the name of an extra in pyproject.toml.
install_python_packages() {
    local stamp=".venv/installed-$1" target=".[$1]"
    [[ $1 == app ]] && target=.
    cmp -s pyproject.toml "$stamp" && return 0
    echo "Installing sigcap and its Python packages into $PWD/.venv" >&2
    python3 -m venv .venv
    .venv/bin/python -m pip install --quiet --editable "$target" >&2
    cp pyproject.toml "$stamp"
}
