# shellcheck shell=bash
# Installs test tools into a cache outside the checkout. Nothing here needs root, or changes the system.

if [ "$(id -u)" = 0 ]; then
    # Servers run as nobody, who cannot read root's home.
    cache=${PLANSCOPE_TEST_CACHE:-/var/tmp/planscope}
else
    cache=${PLANSCOPE_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/planscope-test}
fi
umask 022
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

fail() {
    echo "error: $*" >&2
    exit 2
}

# need PROGRAM ADVICE
need() {
    command -v "$1" >/dev/null || fail "$1 is not installed. $2"
}

# provide NAME INSTALLER ARGUMENT...: calls `INSTALLER $cache/NAME ARGUMENT...`, unless that has succeeded before.
provide() (
    local folder=$cache/$1 installer=$2
    shift 2
    # Two runs may start at once. The lock is held until this subshell ends.
    if command -v flock >/dev/null; then exec 9>"$folder.lock" && flock 9; fi
    if [ -d "$folder" ] && [ ! -e "$folder.unfinished" ]; then return; fi
    echo "Installing $folder" >&2
    touch "$folder.unfinished"
    rm -rf "$folder"
    "$installer" "$folder" "$@"
    rm "$folder.unfinished"
)

# from_conda FOLDER PACKAGE...
from_conda() {
    need micromamba "Install it as its manual says, or with \`conda install -c conda-forge micromamba\`."
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# from_npm FOLDER PACKAGE@VERSION: unpacks one package, and runs none of its scripts.
from_npm() {
    need npm "Install Node.js."
    mkdir "$1"
    local archive
    archive=$(cd "$1" && npm pack --loglevel=error --no-update-notifier "$2")
    tar -xzf "$1/$archive" -C "$1" --strip-components=1 --no-same-owner
    rm "$1/$archive"
}

# This machine's processor, as npm's packages name it.
npm_arch() {
    case $(uname -m) in
        aarch64 | arm64) echo arm64 ;;
        *) echo x64 ;;
    esac
}

# from_pypi FOLDER PACKAGE...
from_pypi() {
    need python3 "Install Python 3.11 or later."
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# from_debian FOLDER PACKAGE...: unpacks the packages, and those of their libraries that this machine lacks.
# None of their scripts runs, so no system server is made or started.
from_debian() {
    need apt-get "This engine comes as a Debian package: use Debian 12, or a container of it."
    local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt" -o Debug::NoLocking=1)
    mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
    "${apt[@]}" update >&2
    local libraries package
    libraries=$("${apt[@]}" --simulate --no-install-recommends install "${@:2}" | awk '/^Inst lib/ { print $2 }')
    # shellcheck disable=SC2086
    (cd "$1/apt/archives" && "${apt[@]}" -o "APT::Sandbox::User=$(id -un)" download "${@:2}" $libraries >&2)
    for package in "$1"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
    rm -r "$1/apt"
}
