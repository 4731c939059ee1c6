#!/bin/sh
# Installs whichever of the named tools are missing, with apt-get, and says so first.
# Usage: install-missing.sh [racket] [rustc] [crates] [sandbox] [chromium] [headless] [npm]
#        [venv] [wine]
set -eu
PATH="$PATH:$HOME/.cargo/bin:/sbin:/usr/sbin"

has() { command -v "$1" >/dev/null 2>&1; }
has_chromium() { has chromium || has chromium-browser || has google-chrome; }
linux_lacks() { [ "$(uname)" = Linux ] && ! ldconfig -p 2>/dev/null | grep -q "$1"; }

packages=""
want() { packages="$packages $*"; }
for tool in "$@"; do
  case $tool in
    racket)
      has racket || want racket
      # The teaching languages load these, even with no display.
      if linux_lacks libcairo.so || linux_lacks libpangocairo || linux_lacks libjpeg; then
        want libcairo2 libpangocairo-1.0-0 libjpeg-dev
      fi ;;
    rustc) { has rustc && has cc; } || want rustc gcc libc6-dev ;;
    crates)
      has cargo || want cargo
      ls -d /usr/share/cargo/registry/itertools-* >/dev/null 2>&1 || want librust-itertools-dev ;;
    sandbox)
      if [ "$(uname)" = Linux ] && ! has bwrap; then want bubblewrap; fi
      if linux_lacks libseccomp.so; then want libseccomp2; fi ;;
    chromium) has_chromium || want chromium fonts-dejavu-core ;;
    headless)
      has chromium-headless-shell || has_chromium || want chromium-headless-shell fonts-dejavu-core ;;
    npm) has npm || want npm ;;
    wine) has wine || want wine wine64 ;;
    venv) want python3-venv ;;
  esac
done
[ -n "$packages" ] || exit 0

as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
if ! has apt-get || { [ -n "$as_root" ] && ! has sudo; }; then
  echo "I cannot install these here. Please install what Debian calls:$packages" >&2
  exit 1
fi
echo "Installing with apt-get:$packages"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
