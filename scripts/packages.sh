# Sourced by the other scripts. Moves to the repository root and defines how packages are installed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  printf '%s\n' "error: $1" "${@:2}" >&2
  exit 1
}

apt_as_root() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "packages are missing, and there is no sudo." "As root, run: apt-get $*"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

update_package_lists() {
  command -v apt-get >/dev/null || fail "this script needs apt-get." "Install LLVM 22 or 23 with its clang, and run cargo."
  apt_as_root update || fail "could not update the package lists."
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  command -v apt-get >/dev/null || fail "this script needs apt-get." "Install the equivalents of: $*"
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  update_package_lists
  apt_as_root install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install ${missing[*]}." "If apt cannot find them, add a package source that carries them."
}

project_version() {
  cargo pkgid -p spv-infer | sed 's/.*[#@]//'
}

# The release of LLVM that cargo builds against. It is 23 if RUSTFLAGS or .cargo/config.toml says `--cfg llvm23`.
llvm_release() {
  if [[ ${RUSTFLAGS-$(cat .cargo/config.toml 2>/dev/null)} == *llvm23* ]]; then echo 23; else echo 22; fi
}

# Makes this checkout build against the newest release that the machine's packages have, unless one has been chosen.
choose_newest_llvm() {
  [[ -z ${RUSTFLAGS+set} && ! -e .cargo/config.toml ]] || return 0
  apt-cache show llvm-22-dev >/dev/null 2>&1 || apt-cache show llvm-23-dev >/dev/null 2>&1 || update_package_lists
  apt-cache show llvm-23-dev >/dev/null 2>&1 || return 0
  mkdir -p .cargo
  printf '%s\n' '[build]' 'rustflags = ["--cfg", "llvm23"]' 'rustdocflags = ["--cfg", "llvm23"]' >.cargo/config.toml
  echo "Building against LLVM 23. For 22, empty .cargo/config.toml."
}

install_build_packages() {
  command -v cargo >/dev/null || fail "cargo is missing." "Install Rust with rustup, then run this script again."
  local llvm
  llvm=$(llvm_release)
  install_packages "llvm-$llvm-dev" "libpolly-$llvm-dev" "clang-$llvm" libzstd-dev zlib1g-dev g++
}
