# Sourced by the other scripts. Moves to the repository root and defines how packages are installed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  printf '%s\n' "error: $1" "${@:2}" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  command -v apt-get >/dev/null || fail "this script needs apt-get." "Install the equivalents of: $*"
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local advice="As root, run: apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "packages are missing, and there is no sudo." "$advice"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || fail "could not update the package lists." "$advice"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install ${missing[*]}." "If apt cannot find them, add a package source that carries them."
}

install_build_packages() {
  command -v cargo >/dev/null || fail "cargo is missing." "Install Rust with rustup, then run this script again."
  install_packages llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev clang-22 g++
}
