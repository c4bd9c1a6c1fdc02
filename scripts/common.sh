# shellcheck shell=bash
# Shared by the scripts here: installing Debian packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mpi=${MPI:-mpich}
build=${BUILD_DIR:-$root/build}
if [ "$mpi" != mpich ] && [ -z "${BUILD_DIR:-}" ]; then build+=-$mpi; fi

build_packages=(cmake ninja-build g++ gfortran pkg-config libscotch-dev libhwloc-dev libfmt-dev
  libyaml-dev nlohmann-json3-dev libcli11-dev)
case $mpi in
  mpich) build_packages+=(mpich libmpich-dev) ;;
  openmpi) build_packages+=(openmpi-bin libopenmpi-dev) ;;
  *) echo "MPI is '$mpi'; the choices are mpich and openmpi" >&2; exit 2 ;;
esac

install_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so these are taken as installed: $*" >&2
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo. Have an administrator run this, and try again:" >&2
      echo "  apt-get install --no-install-recommends ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_project [CMAKE-ARGUMENTS...], with the packages that the build itself needs.
build_project() {
  install_packages "${build_packages[@]}"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DTOPORANK_MPI="$mpi" "$@"
  cmake --build "$build" --parallel "$(nproc)"
}
