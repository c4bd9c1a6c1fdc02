# shellcheck shell=bash
# Shared by the scripts here: installing Debian packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mpi=${MPI:-mpich}
build=${BUILD_DIR:-$root/build}
if [ "$mpi" != mpich ] && [ -z "${BUILD_DIR:-}" ]; then build+=-$mpi; fi

build_packages=(cmake ninja-build g++ gfortran pkg-config libscotch-dev libhwloc-dev libfmt-dev
  python3 libyaml-dev nlohmann-json3-dev libcli11-dev libcereal-dev)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev python3-pytest python3-scipy python3-pandas
  python3-mpi4py libopenmpi-dev chromium chromium-sandbox iproute2 git dpkg-dev file environment-modules strace)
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

# Installing Slurm would set up its services, so the tests run it from the build folder.
unpack_slurm() {
  if [ -d "$build/slurm" ] || ! command -v dpkg-query >/dev/null; then return; fi
  install_packages libdbus-1-3 libjson-c5 liblua5.1-0 liblz4-1 libmunge2 libpam0g libreadline8
  local scratch package
  scratch=$(mktemp -d)
  chmod a+rx "$scratch"
  if (cd "$scratch" && apt-get download -qq slurmctld slurmd slurm-client slurm-wlm-basic-plugins); then
    mkdir -p "$build"
    for package in "$scratch"/*.deb; do dpkg-deb --extract "$package" "$scratch/root"; done
    mv "$scratch/root" "$build/slurm"
  fi
  rm -rf "$scratch"
}

# Debian's mpi4py is for Open MPI. conda-forge's takes any library that has MPICH's ABI.
fetch_mpi4py_for_mpich() {
  local prefix=$build/mpi4py library
  library=$(PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libmpich.so.12" && !seen++ { print $NF }')
  if [ -d "$prefix" ] || [ -z "$library" ] || ! command -v micromamba >/dev/null; then return; fi
  if micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge mpi4py mpich; then
    ln -sf "$library" "$prefix/lib/libmpi.so.12"
  else
    rm -rf "$prefix"
  fi
}

# build_project [CMAKE-ARGUMENTS...], with the packages that the build itself needs.
build_project() {
  install_packages "${build_packages[@]}"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DTOPORANK_MPI="$mpi" "$@"
  cmake --build "$build" --parallel "$(nproc)"
}
