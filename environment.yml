# What the build needs, for a user without root: see docs/install.md. conda-forge has no AFL++.
name: opfuzz
channels: [conda-forge, nodefaults]
dependencies:
  - clang=19
  - clangxx=19
  - compiler-rt=19
  - llvm-tools=19
  - llvm-openmp
  - cmake>=3.21
  - ninja
  - pkg-config
  - glib>=2.72
  - jansson
  - libffi
  - xxhash
  - mpfr
  - python>=3.9
  - numpy
