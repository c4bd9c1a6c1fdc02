# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir DIR
package:
  name: toporank
  version: 0.2.0

source:
  path: ../..
  # Named one by one, so that no build folder comes along, whatever it is called.
  filter:
    - CMakeLists.txt
    - CHANGELOG.md
    - CONTRIBUTING.md
    - LICENSE
    - NOTICE
    - README.md
    - cmake/
    - docs/
    - include/
    - mappers/
    - packaging/
    - src/

build:
  string: ${{ mpi }}_h${{ hash }}_0
  script:
    - >-
      cmake -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      -DBUILD_TESTING=OFF -DTOPORANK_WITH_EXAMPLES=OFF -DTOPORANK_WITH_FORTRAN=OFF -DMPI_HOME=$PREFIX
      -DTOPORANK_MPI_COMPILERS=mpicc_abi
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
    - pkg-config
    - python
  host:
    - ${{ mpi }}
    - cereal
    - cli11
    - fmt
    - libhwloc
    - libscotch
    - libxml2-devel # hwloc.pc names it.
    - nlohmann_json
    - yaml
  run:
    # These two are loaded at run time, by the paths that the build has found.
    - ${{ pin_compatible('libhwloc', upper_bound='x') }}
    - ${{ pin_compatible('libscotch', exact=True) }}
  ignore_run_exports:
    from_package: [fmt, libxml2-devel]

tests:
  - script:
      - toporank map --grid 4x4 --machine 4x1x4 --mapper scotch
      - test -f $PREFIX/lib/libtoporank_reorder.so
      - ls $PREFIX/lib/toporank/backend-${{ mpi }}-*.so

about:
  summary: Topology-aware rank reordering for MPI
  license: MIT
  license_file: [LICENSE, NOTICE]
