#!/bin/sh
# Sets up Windows CPython under Wine in a folder, with the Windows wheels that ARCHIE needs.
# Usage: windows-python.sh FOLDER PYTHON, where PYTHON is one of this machine's that has pip.
set -eu
folder=$1
export WINEPREFIX="$folder/wine" WINEDEBUG=-all

mkdir -p "$folder"
if [ ! -f "$folder/python/python.exe" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Please install micromamba, which gets Windows CPython from conda-forge." >&2
    exit 1
  fi
  # Wine 8 cannot run the ensurepip of Python 3.12.
  micromamba create -y -q -p "$folder/python" --platform win-64 -c conda-forge python=3.11
fi
if [ ! -d "$WINEPREFIX" ]; then
  wineboot -i >/dev/null 2>&1
  winecfg -v win10 >/dev/null 2>&1
fi
# pip reads markers as this machine would, and so misses colorama, which pytest needs on Windows.
"$2" -m pip download -q -d "$folder/wheels" --platform win_amd64 --python-version 3.11 \
  --only-binary :all: . colorama
