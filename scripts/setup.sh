# Sourced by the other scripts, from the repository's root. Installs what is missing.

target="${CARGO_TARGET_DIR:-$PWD/target}"
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"

if ! command -v cargo >/dev/null; then
    echo "drapery needs Rust 1.95 or later; install it with rustup." >&2
    exit 1
fi

# Installs those of the named Debian packages that are missing. Elsewhere it only names them.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "If what follows fails, install your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ "$(dpkg-query -W -f '${Status}' "$package" 2>/dev/null)" == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Takes the path of a built drapery.
need_adapter() {
    "$1" adapter >&2 2>/dev/null && return
    echo "No GPU adapter was found, so drapery will run on Mesa's software Vulkan driver." >&2
    need_packages mesa-vulkan-drivers libvulkan1
    "$1" adapter >&2
}

# Takes two commands that each leave a core idle at times. Runs both to their ends, and fails if either does.
side_by_side() {
    local log first second status=0
    log="$(mktemp)"
    # A job in the background would otherwise ignore Ctrl-C.
    (trap - INT && "$1") &
    first=$!
    (trap - INT && "$2") >"$log" 2>&1 &
    second=$!
    wait $first || status=1
    wait $second || status=1
    cat "$log"
    rm "$log"
    return $status
}

need_window_libraries() {
    [[ "$(uname)" != Linux ]] || need_packages libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
}

# Installs Python packages into an environment of the project's own, and puts it on the path.
need_python() {
    if [[ ! -x "$target/python/bin/pip" ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        python3 -m venv "$target/python"
    fi
    "$target/python/bin/pip" install --quiet --disable-pip-version-check "$@"
    export PATH="$target/python/bin:$PATH"
}

# Blender as a Python module. It needs Python 3.11 and an older NumPy, so it has an environment to itself.
# Takes further packages for that.
need_blender() {
    need_packages libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
    [[ -x "$target/blender/bin/pip" ]] || python3.11 -m venv "$target/blender"
    "$target/blender/bin/pip" install --quiet --disable-pip-version-check bpy==4.5.18 "$@"
    export DRAPERY_BLENDER="$target/blender/bin/python"
}

need_mdbook() {
    export PATH="$PATH:$target/mdbook/bin"
    if command -v mdbook >/dev/null; then
        return
    elif command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$target/mdbook" -c conda-forge mdbook=0.5
    else
        cargo install --locked --debug --root "$target/mdbook" --version ^0.5 mdbook
    fi
}

need_node() {
    command -v npm >/dev/null || need_packages nodejs npm
    npm install --silent --no-audit --no-fund --prefix "$target/node" "$@"
    export NODE_PATH="$target/node/node_modules"
}

# Defines wasm_cargo, a cargo that builds for browsers. Where rustup cannot add that target, it comes from conda-forge.
need_wasm_rust() {
    local triple=wasm32-unknown-unknown
    wasm_path="$target/wasm-rust/bin:$PATH"
    if [[ -d "$(rustc --print target-libdir --target $triple)" ]]; then
        wasm_path="$PATH"
    elif [[ ! -d "$target/wasm-rust/lib/rustlib/$triple" ]]; then
        if rustup target add $triple 2>/dev/null; then
            wasm_path="$PATH"
        elif command -v micromamba >/dev/null; then
            micromamba create --yes --quiet --prefix "$target/wasm-rust" -c conda-forge rust=1.96 "rust-std-$triple=1.96"
        else
            echo "drapery needs Rust's $triple target; add it with rustup, or install micromamba." >&2
            exit 1
        fi
    fi
    wasm_cargo() {
        PATH="$wasm_path" CARGO_TARGET_DIR="$target/wasm" cargo "$1" --locked \
            --manifest-path integrations/web/Cargo.toml --target wasm32-unknown-unknown "${@:2}"
    }
}

# Bevy declares a newer Rust than it needs.
bevy_cargo() {
    CARGO_TARGET_DIR="$target/bevy" cargo "$1" --locked --ignore-rust-version \
        --manifest-path integrations/bevy/Cargo.toml "${@:2}"
}

need_web_tools() {
    command -v npm >/dev/null || need_packages nodejs npm
    npm install --silent --no-audit --no-fund --prefix integrations/web
}

# For the part of that crate that runs here.
bind_cargo() {
    CARGO_TARGET_DIR="$target/bind" cargo "$1" --locked --manifest-path integrations/web/Cargo.toml "${@:2}"
}

# Compiles the page's module and the package's, and puts each with its bindings where the TypeScript imports it.
build_web_bindings() {
    local part features
    for part in page package; do
        features="$([[ $part != page ]] || echo page)"
        # In one folder, each would replace the other and be linked again.
        wasm_cargo build --release --features "$features" --target-dir "$target/wasm/$part"
        bind_cargo run --quiet --example bind -- \
            "$target/wasm/$part/wasm32-unknown-unknown/release/drapery_web.wasm" "integrations/web/$part/generated"
    done
}

python_cargo() {
    CARGO_TARGET_DIR="$target/wheel" cargo "$1" --locked --manifest-path integrations/python/Cargo.toml "${@:2}"
}

# Takes a profile of cargo's, and a folder. Sets `wheel` and `extension` to the two files that it builds there.
build_wheel() {
    need_python maturin==1.17.3
    rm -f "$2"/drapery-*.{whl,zip}
    maturin build --manifest-path integrations/python/Cargo.toml --target-dir "$target/wheel" --profile "$1" --out "$2"
    wheel="$(echo "$2"/drapery-*.whl)"
    extension="$(python integrations/blender/build.py "$wheel")"
}
