# Sourced by tools/run, tools/test and .ci/run: says what a Debian or Ubuntu machine lacks, and installs it.

# need PACKAGE...
need() {
    command -v dpkg-query >/dev/null || return 0
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing what is missing:$missing" >&2
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2
}

need_window() {
    need libx11-xcb1 libxkbcommon-x11-0 libxcursor1 libxi6
}

cd "$(dirname "$0")/.."
PATH="$PATH:$HOME/.cargo/bin"
if ! command -v cargo >/dev/null; then
    echo "Rust 1.95 or later is missing. Install it from https://rustup.rs and run this again." >&2
    exit 1
fi
# A linker, and Mesa's Vulkan drivers, of which lavapipe needs no GPU.
need gcc libc6-dev libvulkan1 mesa-vulkan-drivers
