# Part of the Gradescope autograder's setup.sh. Ubuntu's own rustc is too old, and the usual
# place for rustup's is in root's home, which students' programs cannot enter.
if ! command -v rustc > /dev/null; then
    apt_install ca-certificates curl gcc libc6-dev
    export RUSTUP_HOME=/opt/rustup CARGO_HOME=/opt/cargo
    curl --fail --silent --show-error --proto '=https' https://sh.rustup.rs \
        | sh -s -- -y --no-modify-path --profile minimal
    ln -s "$(/opt/cargo/bin/rustup which rustc)" /usr/local/bin/rustc
fi
