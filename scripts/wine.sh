# Sourced after setup.sh: Windows' Python and the pinned Windows wheels, under Wine.
#
# All of it is kept in one folder of about 3 GB, which every checkout shares. Outside that folder
# it adds a few Debian packages, and three links under /usr, where Wine looks for its own files.

WINE_HOME=${SIGCAP_WINE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/sigcap-wine}
WINE_LINKS=(/usr/lib/wine /usr/share/wine /usr/lib/x86_64-linux-gnu/wine)
WINDOWS_PYTHON=$WINE_HOME/python/python.exe
WINDOWS_PACKAGES=$WINE_HOME/python/Lib/site-packages
# Those of the `dev` extra that the tests import, and that have wheels for Windows.
WINDOWS_TEST_TOOLS=(
    dtaidistance frictionless grimp handwriting-sample hmmlearn hypothesis pytest pytest-qt
    pytest-timeout scikit-learn
)

# Without winedbg, a crash ends the process instead of waiting in a dialog.
export WINEPREFIX=$WINE_HOME/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe,winealsa.drv=;ucrtbase,mscms=n,b'

# Sets up what is missing, and keeps Wine for this script alone until it ends.
start_wine() {
    [[ $(uname -sm) == "Linux x86_64" ]] && command -v apt-get >/dev/null ||
        fail "Running Windows' Python under Wine needs Debian on an x86-64 processor."
    install_system_packages binutils-mingw-w64-x86-64 fonts-dejavu-core patchelf xauth xvfb
    mkdir -p "$WINE_HOME"
    exec 9>"$WINE_HOME/lock"
    flock --wait 1800 9 || fail "Another script has been using $WINE_HOME for half an hour."
    build_once unpack_wine
    link_wine
    build_once fetch_windows_python
    build_once install_test_packages "${WINDOWS_TEST_TOOLS[*]}" \
        "$(cat pyproject.toml packaging/pins.txt)"
    build_once make_windows_folder
}

# Runs a Windows program on a screen of its own.
wine() {
    local as_anyone=()
    # Root may write anywhere, which would leave no folder unwritable for the tests.
    ((EUID == 0)) && as_anyone=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    # Through a pipe, since Wine gives Python no valid handle for a terminal or a file. The pipe
    # closes with the last process, so any that the program has left behind are ended.
    LC_ALL=C.UTF-8 PYTHONPYCACHEPREFIX=Z:$WINE_HOME/bytecode \
        xvfb-run --auto-servernum --server-args='-screen 0 1920x1080x24 -noreset' \
        "${as_anyone[@]}" bash -c 'trap "$0/wineserver --kill; $0/wineserver --wait" EXIT
            "$0/wine64" "$@"' /usr/lib/wine "$@" </dev/null 2>&1 9>&- | cat
}

# Installs sigcap and the packages after $1, as Windows' wheels, into the folder $1.
install_windows_wheels() {
    local python source=$WINE_HOME/source
    python=$(recent_python)
    rm -rf "$source" "$1"
    mkdir "$source" # pip builds in the folder that it is given.
    cp -r pyproject.toml README.md LICENSE sigcap "$source"
    "$python" -m venv "$source/pip"
    # pip, running on Linux, misses what only Windows requires: colorama and tzdata.
    "$source/pip/bin/python" -I -m pip install -qq --no-compile --target "$1" \
        --only-binary=:all: --platform win_amd64 --python-version 3.12 \
        --constraint packaging/pins.txt "$source" colorama tzdata "${@:2}"
    rm -r "$source"
}

# Runs the function $1, unless it and the texts after it are the same as when it last succeeded.
build_once() {
    local stamp=$WINE_HOME/$1.done inputs
    inputs=$({ declare -f "$1"; echo "${@:2}"; } | sha256sum)
    [[ -f $stamp && $(<"$stamp") == "$inputs" ]] && return 0
    echo "Setting up in $WINE_HOME: ${1//_/ }" >&2
    rm -f "$stamp"
    "$1" >&2
    echo "$inputs" >"$stamp"
}

# Debian 12's Wine 8 aborts in Python's `platform` module. So Debian 13's Wine 10 is fetched from
# the mirror that apt already uses, and unpacked with its own C library.
unpack_wine() {
    local work=$WINE_HOME/apt root=$WINE_HOME/wine mirror file
    rm -rf "$work" "$root"
    mkdir -p "$work"/{lists/partial,debs/partial,none} "$root"
    as_root apt-get update -qq
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || fail "Wine is taken from Debian's archive, which apt does not list here."
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
        >"$work/sources.list"
    : >"$work/status"
    local apt=(
        apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list"
        -o "Dir::Etc::sourceparts=$work/none" -o "Dir::State::lists=$work/lists"
        -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
        -o "Dir::Cache::archives=$work/debs" -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
    )
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends \
        wine64 libxi6 libxrandr2 libxrender1 >/dev/null
    for file in "$work"/debs/*.deb; do dpkg -x "$file" "$root"; done
    rm -r "$work"

    local libraries=$root/usr/lib/x86_64-linux-gnu
    for file in "$root"/usr/lib/wine/{wine64,wineserver64}; do
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
            --force-rpath --set-rpath "$libraries" "$file"
    done
    file=$libraries/wine/x86_64-windows/zlib1.dll # As the package's own installation script does.
    cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$file"
    { printf 'Wine builtin DLL'; head -c 16 /dev/zero; } |
        dd of="$file" bs=1 seek=64 conv=notrunc status=none
}

link_wine() {
    local link
    for link in "${WINE_LINKS[@]}"; do
        [[ $(readlink "$link") == "$WINE_HOME/wine$link" ]] && continue
        [[ -L $link || ! -e $link ]] ||
            fail "$link belongs to another Wine: remove that, or run this in a container."
        echo "Linking $link to $WINE_HOME/wine$link, as root" >&2
        as_root ln -sfT "$WINE_HOME/wine$link" "$link"
    done
}

fetch_windows_python() {
    command -v micromamba >/dev/null ||
        fail "Windows' Python is fetched with micromamba: install that, and put it on the PATH."
    rm -rf "$WINE_HOME/python" "$WINE_HOME"/{install_test_packages,make_windows_folder}.done
    micromamba create --quiet --yes --prefix "$WINE_HOME/python" --platform win-64 \
        --root-prefix "$WINE_HOME/downloads" --override-channels --channel conda-forge \
        python=3.12 ucrt icu >/dev/null
    # Python's own installer gathers the licences of its libraries in this file, for the bundle.
    find "$WINE_HOME/downloads" -path '*/info/licenses/*' -type f -exec cat {} + \
        >"$WINE_HOME/python/LICENSE.txt"
    rm -rf "$WINE_HOME/downloads"
}

install_test_packages() {
    install_windows_wheels "$WINDOWS_PACKAGES" "${WINDOWS_TEST_TOOLS[@]}"
    rm -r "$WINDOWS_PACKAGES/sigcap" # Its metadata stays; the code is the checkout's.
}

# Wine's C:\windows, with stand-ins for three libraries that a real one has.
make_windows_folder() (
    rm -rf "$WINEPREFIX"
    wine wineboot --init >/dev/null
    cd "$WINEPREFIX/drive_c/windows/system32" || exit

    # Wine's C runtime lacks functions that NumPy calls.
    cp --remove-destination "$WINE_HOME/python/ucrtbase.dll" .

    # Qt wants Windows' ICU, whose names have no version: forward them to conda-forge's.
    cp "$WINE_HOME"/python/Library/bin/icu{uc,dt}[0-9]*.dll .
    icu=$(basename icuuc[0-9]*.dll .dll)
    {
        echo EXPORTS
        x86_64-w64-mingw32-objdump -p "$WINDOWS_PACKAGES/PySide6/Qt6Core.dll" |
            grep -io '\bucnv_\w*' | sort -u | sed "s/.*/& = $icu.&_${icu#icuuc}/"
    } >icuuc.def
    x86_64-w64-mingw32-ld --shared -e 0 -o icuuc.dll icuuc.def

    # Wine aborts in WcsCreateIccProfile, so answer Qt's calls for a colour profile with "none".
    printf '.globl none\nnone: xor %%eax, %%eax\nret\n' | x86_64-w64-mingw32-as -o none.o
    printf '%s\n' EXPORTS {OpenColorProfileW,CloseColorProfile}=none \
        {GetColorProfileFromHandle,WcsCreateIccProfile}=none >mscms.def
    x86_64-w64-mingw32-ld --shared -e 0 -o mscms.dll none.o mscms.def
    rm icuuc.def mscms.def none.o
)
