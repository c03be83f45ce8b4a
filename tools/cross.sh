# Sourced after needs.sh: finds a toolchain that can build for other targets, and installs one if there is none.

# for_targets TARGET...
# Afterwards `cargo` has their standard libraries: rustup's if it can add them, and else conda-forge's, under target/.
for_targets() {
    lacking=
    for target in "$@"; do
        [ -d "$(rustc --print target-libdir --target "$target")" ] || lacking="$lacking $target"
    done
    [ -n "$lacking" ] || return 0
    conda="$PWD/target/tools/rust"
    [ -d "$conda" ] || ! timeout 120 rustup target add $lacking >&2 || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Rust lacks the targets$lacking. Add them with rustup, or install micromamba, and run this again." >&2
        exit 1
    fi
    for target in "$@"; do
        [ ! -d "$conda/lib/rustlib/$target" ] || continue
        [ -d "$conda" ] && verb=install || verb=create
        micromamba "$verb" -y -q -p "$conda" -c conda-forge rust=1.96 "rust-std-$target=1.96" >&2
    done
    PATH="$conda/bin:$PATH"
}
