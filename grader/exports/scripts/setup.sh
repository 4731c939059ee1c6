#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
umask 022

# Installs system packages. A language's own script may call it too.
apt_install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# The system's own Python, since students' programs run as a user who cannot enter root's home.
/usr/bin/python3 -c 'import ensurepip' || apt_install python3 python3-venv
/usr/bin/python3 -m venv "$root/archie"
cd "$root/source"
"$root/archie/bin/python" -m pip install --quiet ./*.whl --requirement requirements.txt

shopt -s nullglob
for script in languages/*.sh; do
    source "$script"
done

bash ./run_autograder --check
